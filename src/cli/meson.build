cli_library_sources = files(
  'check-command.c',
  'commands.c',
  'connect-command.c',
  'exec.c',
  'help.c',
  'invocation.c',
  'option-apply.c',
  'options.c',
  'output/ansible.c',
  'output/columns.c',
  'output/formats.c',
  'output/host-entries.c',
  'output/json-writer.c',
  'output/progress.c',
  'output/results.c',
  'output/table.c',
  'parse.c',
  'print.c',
  'process.c',
  'ssh-command.c',
  'wait-command.c',
)

subdir('completion')
subdir('terraform')

# All but main() is a library, which the tests and the program that prints the reference link too.
cli_needs = [guestip, util, gio]
cli = declare_dependency(
  link_with: static_library('cli', cli_library_sources, dependencies: cli_needs),
  dependencies: cli_needs,
)
cli_sources = files('main.c')
cli_dependencies = [cli]

subdir('reference')
