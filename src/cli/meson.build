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

scdoc = find_program('scdoc', native: true, required: false)
if scdoc.found()
  docs = meson.project_source_root() / 'docs'
  custom_target(
    'guestip.1',
    input: [docs / 'command.md', docs / 'rules.md', docs / 'output.md', docs / 'reasons.md'],
    output: 'guestip.1',
    command: [find_program(docs / 'man/to-scdoc.py'), scdoc, meson.project_version(), '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
else
  warning('scdoc was not found, so guestip(1) will not be installed')
endif
