man_pages = {
  'guestip.1': files('../reference/command.md', '../reasons.md'),
  'libguestip.3': files('../library.md'),
}

scdoc = find_program('scdoc', native: true, required: false)
if not scdoc.found()
  warning('scdoc was not found, so the man pages will not be installed')
  subdir_done()
endif

converter = find_program('to-scdoc.py')
foreach name, sources : man_pages
  custom_target(
    name,
    input: sources,
    output: name,
    command: [converter, scdoc, meson.project_version(), name, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + name.split('.')[1],
  )
endforeach
