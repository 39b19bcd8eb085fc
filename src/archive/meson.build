executable('start', 'start.c', link_args: ['-static', '-s'], build_by_default: get_option('archive'))
