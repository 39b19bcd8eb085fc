msgpack = dependency('msgpack-c', 'msgpack', include_type: 'system')

# What the program and the providers' modules share: the kit, and the parts of a waiting resource.
# It is private, and of one version with them all.
terraform_plugin_library = shared_library(
  'guestip-terraform',
  files(
    'plugin/call.c',
    'plugin/codec-json.c',
    'plugin/codec-msgpack.c',
    'plugin/compare.c',
    'plugin/describe.c',
    'plugin/lifecycle.c',
    'plugin/planning.c',
    'plugin/state-shape.c',
    'plugin/tables.c',
    'plugin/validate.c',
    'plugin/value-path.c',
    'plugin/value.c',
    'wait/advice.c',
    'wait/attributes.c',
    'wait/library-client.c',
    'wait/ready.c',
    'wait/refresh.c',
    'wait/shared-address.c',
    'wait/vm-wait.c',
  ),
  c_args: '-fvisibility=default',
  dependencies: [guestip, core, gio, msgpack],
  install: true,
  install_dir: module_dir,
  install_rpath: '$ORIGIN/..',
)

# A provider's module is declared like this:
#
#   shared_module('terraform-NAME', sources, name_prefix: '', dependencies: [terraform_plugin],
#                 install: true, install_dir: module_dir, install_rpath: terraform_module_rpath)
terraform_plugin = declare_dependency(
  link_with: terraform_plugin_library,
  dependencies: [guestip, glib, gio],
)
terraform_module_rpath = '$ORIGIN:$ORIGIN/..'

subdir('protocol')
subdir('providers/front')

# The way from the installed program to its modules, so that an installation can be moved.
modules_from_program = libraries_from_programs / 'guestip'

executable(
  'terraform-provider-guestip',
  files(
    'main.c',
    'providers/guestip/functions.c',
    'providers/guestip/provider.c',
    'providers/guestip/wait-resource.c',
  ),
  c_args: '-DMODULES_FROM_PROGRAM="@0@"'.format(modules_from_program),
  dependencies: [terraform_front, terraform_server, loop, cc.find_library('dl', required: false)],
  install: true,
  install_rpath: '$ORIGIN/@0@:$ORIGIN/@0@/..'.format(modules_from_program),
)

subdir('images')
if get_option('libvirt').allowed()
  subdir('providers/libvirt')
endif
if get_option('proxmox').allowed()
  subdir('providers/telmate')
endif
