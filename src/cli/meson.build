cli_sources = files(
  'check.c',
  'columns.c',
  'commands.c',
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
  'table.c',
)
cli_dependencies = [glib]

subdir('completion')
subdir('terraform')
