cli_sources = files(
  'check-command.c',
  'commands.c',
  'connect-command.c',
  'exec.c',
  'help.c',
  'invocation.c',
  'main.c',
  'option-apply.c',
  'options.c',
  'output/ansible.c',
  'output/columns.c',
  'output/formats.c',
  'output/hosts.c',
  'output/json.c',
  'output/progress.c',
  'output/results.c',
  'output/table.c',
  'parse.c',
  'print.c',
  'process.c',
  'ssh-command.c',
  'wait-command.c',
)
cli_dependencies = [glib]

subdir('completion')
subdir('terraform')
