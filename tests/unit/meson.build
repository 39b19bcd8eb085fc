subdir('core')
subdir('wait')
subdir('agent')
subdir('cli')
if get_option('proxmox').allowed() or get_option('vsphere').allowed()
  subdir('http')
endif
foreach part : ['libvirt', 'proxmox', 'vsphere', 'terraform']
  if get_option(part).allowed()
    subdir(part)
  endif
endforeach
