# Scripts that programs carry within them. NAME-text.h defines NAME_TEXT as a C string.
embedded_scripts = [
  'hypervisors/libvirt/remote-asker.sh',
  'terraform/launcher.sh',
  'terraform/override-launcher.sh',
]
fs = import('fs')
foreach script : embedded_scripts
  configure_file(
    input: 'util/embedded-text.h.in',
    output: fs.stem(script) + '-text.h',
    configuration: {
      'NAME': fs.stem(script).underscorify().to_upper() + '_TEXT',
      'TEXT': fs.read(script).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n'),
    },
  )
endforeach

subdir('util')
subdir('core')
subdir('loop')
has_libvirt_provider = get_option('terraform').allowed() and get_option('libvirt').allowed()
if get_option('proxmox').allowed() or get_option('vsphere').allowed() or has_libvirt_provider
  subdir('http')
endif
if get_option('libvirt').allowed() or get_option('proxmox').allowed()
  subdir('wire')
endif
subdir('hypervisors')
subdir('engine')
subdir('api')

# Built here, since it looks for its modules in a folder beside itself.
libguestip = shared_library(
  'guestip',
  api_sources,
  link_with: engine_library,
  dependencies: [backend, dependency('threads')],
  link_args: ['-Wl,--version-script=' + api_symbols, '-Wl,-z,nodelete'],
  link_depends: api_symbols,
  version: '0.2.0',
  install: true,
)
guestip = declare_dependency(link_with: libguestip, include_directories: private_headers)

install_headers('../include/guestip.h')
import('pkgconfig').generate(
  name: 'guestip',
  description: 'Wait until a virtual machine has a usable IP address',
  # By name: given the target, Meson would make users install the headers of GLib and json-c.
  libraries: ['-L${libdir}', '-lguestip'],
)

subdir('archive')
subdir('cli')
if get_option('terraform').allowed()
  subdir('terraform')
  subdir('terraform/mirror')
endif
subdir('guestip')
