# The core has no state of its own, so the library and each module link their own copy.
core_library = static_library(
  'core',
  files(
    'address.c',
    'agent-reply.c',
    'json-input.c',
    'mac.c',
    'observation.c',
    'reason.c',
    'text.c',
  ),
  include_directories: private_headers,
  dependencies: [glib, json_c],
)
core = declare_dependency(
  link_with: core_library,
  include_directories: private_headers,
  dependencies: [glib, json_c],
)
