agent_library = static_library(
  'agent',
  files(
    'agent.c',
    'backoff.c',
    'boot-id.c',
    'cloud-init.c',
    'command.c',
    'file.c',
    'host-keys.c',
    'interruption.c',
    'look.c',
    'power-state.c',
    'routes.c',
  ),
  dependencies: backend,
)
agent = declare_dependency(link_with: agent_library, dependencies: backend)
