# The Terraform resources link this too, and run it on a connection that they borrow.
proxmox_api = declare_dependency(
  link_with: static_library(
    'proxmox-api',
    files('account.c', 'api.c', 'connection.c', 'property.c', 'session.c', 'wire.c'),
    dependencies: [backend, http],
  ),
  dependencies: [backend, http],
)
