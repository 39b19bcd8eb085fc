# The Terraform resources link this too, and run it on a connection that they borrow.
proxmox_api = declare_dependency(
  link_with: static_library(
    'proxmox-api',
    files('api/account.c', 'api/requests.c', 'connection.c', 'api/property.c', 'api/session.c', 'api/encoding.c'),
    dependencies: [backend, http],
  ),
  dependencies: [backend, http],
)

proxmox_library = static_library(
  'proxmox-backend',
  files(
    'agent-port.c',
    'backend.c',
    'config.c',
    'declared.c',
    'find.c',
    'listing.c',
    'look-container.c',
    'look-machine.c',
    'round.c',
    'transport.c',
    'vm.c',
  ),
  dependencies: [agent, proxmox_api, wire],
)
proxmox_backend = declare_dependency(link_with: proxmox_library, dependencies: [agent, proxmox_api, wire])
