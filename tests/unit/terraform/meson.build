if get_option('libvirt').allowed()
  subdir('libvirt')
endif
if get_option('proxmox').allowed()
  subdir('proxmox')
endif
