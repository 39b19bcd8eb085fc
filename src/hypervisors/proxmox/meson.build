# The Terraform resources link this too, and run it on a connection that they borrow.
proxmox_api = declare_dependency(
  link_with: static_library(
    'proxmox-api',
    files('account.c', 'api.c', 'connection.c', 'property.c', 'session.c', 'wire.c'),
    dependencies: [backend, http],
  ),
  dependencies: [backend, http],
)

proxmox_library = static_library(
  'proxmox-backend',
  files(
    'backend.c',
    'config.c',
    'container.c',
    'declared.c',
    'hint.c',
    'inventory.c',
    'listing.c',
    'machine.c',
    'round.c',
    'transport.c',
    'vm.c',
  ),
  dependencies: [agent, proxmox_api, wire],
)
proxmox_backend = declare_dependency(link_with: proxmox_library, dependencies: [agent, proxmox_api, wire])
