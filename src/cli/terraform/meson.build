cli_sources += files(
  'cli-config.c',
  'configuration.c',
  'hcl-node.c',
  'hcl.c',
  'init.c',
  'launcher.c',
  'lock-file.c',
  'override.c',
  'own-provider.c',
  'package.c',
  'problems.c',
  'project.c',
  'provider-program.c',
  'schema-check.c',
  'selection.c',
  'standalone.c',
  'state-file.c',
  'takeover.c',
  'terragrunt.c',
  'transaction.c',
  'upstream-provider.c',
  'use.c',
  'version.c',
)

launcher_literals = {}
foreach name : ['launcher', 'override-launcher']
  script = import('fs').read('../../terraform' / name + '.sh')
  launcher_literals += {name: script.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')}
endforeach
configure_file(
  input: 'launcher-text.h.in',
  output: 'launcher-text.h',
  configuration: launcher_literals,
)
cli_dependencies += [gio, json_c, declare_dependency(include_directories: include_directories('.'))]
