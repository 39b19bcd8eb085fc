cli_sources += files(
  'schema-check.c',
  'lock-file.c',
  'hcl-node.c',
  'upstream.c',
  'configuration.c',
  'provider-program.c',
  'problems.c',
  'cli-config.c',
  'override.c',
  'state-file.c',
  'hcl.c',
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
