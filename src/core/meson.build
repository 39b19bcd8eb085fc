# The core has no state that changes, so the library and each module link their own copy.
core_library = static_library(
  'core',
  files(
    'address.c',
    'agent-reply.c',
    'condition.c',
    'criteria.c',
    'duration.c',
    'explanation.c',
    'guest.c',
    'json-input.c',
    'json-strict.c',
    'mac.c',
    'matcher.c',
    'network-set.c',
    'observation.c',
    'obstacles.c',
    'rank.c',
    'reason.c',
    'rule.c',
    'sources.c',
    'text.c',
    'verdict.c',
    'warnings.c',
  ),
  include_directories: private_headers,
  dependencies: [glib, json_c],
)
core = declare_dependency(
  link_with: core_library,
  include_directories: private_headers,
  dependencies: [glib, json_c],
)
