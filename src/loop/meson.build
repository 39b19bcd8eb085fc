loop = declare_dependency(
  link_with: static_library(
    'loop',
    files('loop.c', 'resources.c', 'task.c', 'timer-heap.c', 'workers.c'),
    include_directories: private_headers,
    dependencies: [util, gio],
  ),
  include_directories: private_headers,
  dependencies: [util, gio],
)
