unit_support = declare_dependency(
  link_with: static_library('unit-support', 'support.c', dependencies: core),
  include_directories: include_directories('.'),
  dependencies: core,
)

subdir('util')
subdir('core')
subdir('engine')
subdir('api')
subdir('cli')
subdir('agent')
if get_option('proxmox').allowed() or get_option('vsphere').allowed()
  subdir('http')
endif
if is_variable('wire')
  subdir('wire')
endif
foreach part : ['libvirt', 'proxmox', 'vsphere', 'terraform']
  if get_option(part).allowed()
    subdir(part)
  endif
endforeach
