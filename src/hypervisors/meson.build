backend = declare_dependency(
  link_with: static_library(
    'backend',
    files('backend.c', 'credentials.c', 'find-result.c'),
    dependencies: [core, loop, gio],
  ),
  dependencies: [core, loop, gio],
)

subdir('agent')

# Each folder sets NAME_backend, a dependency that brings the table of that name.
backend_names = []
foreach name : ['libvirt', 'proxmox', 'qga', 'vsphere']
  if get_option(name).allowed()
    subdir(name)
    backend_names += name
  endif
endforeach
