if get_option('terraform').allowed()
  subdir('terraform')
endif
