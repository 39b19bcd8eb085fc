loop = declare_dependency(
  link_with: static_library(
    'loop',
    'loop.c',
    include_directories: private_headers,
    dependencies: glib,
  ),
  include_directories: private_headers,
  dependencies: glib,
)
