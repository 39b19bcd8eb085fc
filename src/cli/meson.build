cli_sources = files(
  'ansible.c',
  'check.c',
  'columns.c',
  'commands.c',
  'connect-command.c',
  'exec.c',
  'formats.c',
  'help.c',
  'hosts.c',
  'invocation.c',
  'json.c',
  'main.c',
  'options.c',
  'print.c',
  'process.c',
  'progress.c',
  'report.c',
  'run.c',
  'ssh-command.c',
  'table.c',
)
cli_dependencies = [glib]

subdir('completion')
subdir('terraform')
