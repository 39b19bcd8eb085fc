subdir('unit')
subdir('fuzz')
subdir('e2e/threads')
