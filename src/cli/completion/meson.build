cli_library_sources += files('complete.c')

foreach script : [
  ['guestip.bash', 'bash-completion/completions', 'guestip'],
  ['guestip.zsh', 'zsh/site-functions', '_guestip'],
  ['guestip.fish', 'fish/vendor_completions.d', 'guestip.fish'],
]
  install_data(script[0], install_dir: get_option('datadir') / script[1], rename: script[2])
endforeach
