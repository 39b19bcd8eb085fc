# The core has no state that changes, so the library and each module link their own copy.
core_library = static_library(
  'core',
  files(
    'advice.c',
    'agent-reply.c',
    'condition.c',
    'criteria.c',
    'explanation.c',
    'guest.c',
    'matcher.c',
    'network-set.c',
    'nic-guess.c',
    'observation.c',
    'preconditions.c',
    'proof.c',
    'rank.c',
    'rule.c',
    'second-best.c',
    'sources.c',
    'verdict.c',
    'warnings.c',
  ),
  dependencies: util,
)
core = declare_dependency(link_with: core_library, dependencies: util)
