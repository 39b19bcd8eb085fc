agent_library = static_library(
  'agent',
  files('call.c', 'cloud-init.c', 'file.c', 'look.c', 'power-state.c', 'routes.c'),
  dependencies: backend,
)
agent = declare_dependency(link_with: agent_library, dependencies: backend)
