backend = declare_dependency(
  link_with: static_library('backend', 'backend.c', 'credentials.c', dependencies: [core, loop, gio]),
  dependencies: [core, loop, gio],
)

subdir('agent')

# Each folder sets NAME_library, a static library that defines guestip_backend, and NAME_backend,
# a dependency on it and on what it needs.
backend_modules = []
foreach name : ['libvirt', 'proxmox', 'qga', 'vsphere']
  if get_option(name).allowed()
    subdir(name)
    if is_variable(name + '_backend')
      backend_modules += shared_module(
        name,
        name_prefix: '',
        link_whole: get_variable(name + '_library'),
        dependencies: get_variable(name + '_backend'),
        install: true,
        install_dir: module_dir,
      )
    endif
  endif
endforeach
