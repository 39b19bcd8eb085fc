agent_library = static_library(
  'agent',
  files('backoff.c', 'boot-id.c', 'command.c', 'cloud-init.c', 'file.c', 'host-keys.c', 'interruption.c', 'look.c', 'power-state.c', 'routes.c'),
  dependencies: backend,
)
agent = declare_dependency(link_with: agent_library, dependencies: backend)
