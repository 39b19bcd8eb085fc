# What the program and the providers' modules share. A module is declared like this:
#
#   shared_module('terraform-NAME', sources, name_prefix: '', dependencies: [terraform_kit],
#                 install: true, install_dir: module_dir, install_rpath: terraform_module_rpath)
terraform_kit = declare_dependency(include_directories: private_headers, dependencies: [glib, gio])
terraform_module_rpath = '$ORIGIN:$ORIGIN/..'

subdir('resources/images')
if get_option('libvirt').allowed()
  subdir('resources/libvirt')
endif
if get_option('proxmox').allowed()
  subdir('resources/proxmox')
endif
