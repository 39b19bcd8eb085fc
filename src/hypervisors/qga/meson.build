qga_library = static_library(
  'qga',
  files('backend.c', 'channel.c', 'framing.c', 'greeting.c'),
  dependencies: agent,
)
qga_backend = declare_dependency(link_with: qga_library, dependencies: agent)
