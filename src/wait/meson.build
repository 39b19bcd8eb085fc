engine_library = static_library(
  'engine',
  files(
    'engine.c',
    'events.c',
    'follower.c',
    'monitor.c',
    'pacer.c',
    'probe.c',
    'report.c',
    'result.c',
    'run.c',
    'search.c',
    'settings.c',
    'trace.c',
    'uri.c',
  ),
  dependencies: backend,
)
