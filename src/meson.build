subdir('core')
subdir('loop')
if get_option('proxmox').allowed() or get_option('vsphere').allowed()
  subdir('http')
endif
subdir('hypervisors')
subdir('wait')
subdir('cli')
if get_option('terraform').allowed()
  subdir('terraform')
endif
