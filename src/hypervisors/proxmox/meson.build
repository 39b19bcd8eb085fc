# The Telmate provider links this too.
proxmox_api = declare_dependency(
  link_with: static_library(
    'proxmox-api',
    files('api/account.c', 'api/encoding.c', 'api/property.c', 'api/requests.c', 'api/session.c'),
    dependencies: http,
  ),
  dependencies: http,
)

proxmox_library = static_library(
  'proxmox-backend',
  files(
    'agent-port.c',
    'backend.c',
    'config.c',
    'declared.c',
    'find.c',
    'guest-list.c',
    'look-container.c',
    'look-machine.c',
    'scan.c',
    'server-choice.c',
    'transport.c',
    'vm.c',
  ),
  dependencies: [agent, proxmox_api, wire],
)
proxmox_backend = declare_dependency(link_with: proxmox_library, dependencies: [agent, proxmox_api, wire])
