cli_sources += files(
  'conformance.c',
  'lock-file.c',
  'node.c',
  'peers.c',
  'project.c',
  'provider.c',
  'remarks.c',
  'settings.c',
  'slot.c',
  'state.c',
  'syntax.c',
  'transaction.c',
  'use.c',
  'version.c',
)

launcher_source = import('fs').read('../../terraform/launcher.sh')
launcher_literal = launcher_source.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
configure_file(
  input: 'launcher-text.h.in',
  output: 'launcher-text.h',
  configuration: {'TEXT': launcher_literal},
)
cli_dependencies += [json_c, declare_dependency(include_directories: include_directories('.'))]
