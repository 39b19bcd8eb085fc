libcurl = dependency('libcurl', version: '>= 7.81', include_type: 'system')
gio_unix = dependency('gio-unix-2.0', include_type: 'system')

http = declare_dependency(
  link_with: static_library(
    'http',
    files(
      'ca-file.c',
      'multi.c',
      'pem.c',
      'response.c',
      'syntax.c',
      'system-roots.c',
      'transfer.c',
      'trust.c',
    ),
    dependencies: [util, loop, gio_unix, libcurl],
  ),
  dependencies: [util, loop, gio_unix, libcurl],
)
