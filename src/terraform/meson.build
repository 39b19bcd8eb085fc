msgpack = dependency('msgpack-c', 'msgpack', include_type: 'system')

# What the program and the providers' modules share: the kit, and the parts of a waiting resource.
# It is private, and of one version with them all.
terraform_kit_library = shared_library(
  'guestip-terraform',
  files(
    'plugin/call.c',
    'plugin/codec-json.c',
    'plugin/codec-msgpack.c',
    'plugin/compare.c',
    'plugin/describe.c',
    'plugin/lifecycle.c',
    'plugin/plan.c',
    'plugin/schema.c',
    'plugin/state.c',
    'plugin/validate.c',
    'plugin/value-path.c',
    'plugin/value.c',
    'resources/common/advice.c',
    'resources/common/client.c',
    'resources/common/ready.c',
    'resources/common/refresh.c',
    'resources/common/rows.c',
    'resources/common/shared-address.c',
    'resources/common/vm-wait.c',
  ),
  c_args: '-fvisibility=default',
  dependencies: [guestip, core, gio, msgpack],
  install: true,
  install_dir: module_dir,
  install_rpath: '$ORIGIN/..',
)

# A provider's module is declared like this:
#
#   shared_module('terraform-NAME', sources, name_prefix: '', dependencies: [terraform_kit],
#                 install: true, install_dir: module_dir, install_rpath: terraform_module_rpath)
terraform_kit = declare_dependency(
  link_with: terraform_kit_library,
  dependencies: [guestip, glib, gio],
)
terraform_module_rpath = '$ORIGIN:$ORIGIN/..'

subdir('server')
subdir('providers/front')

# The way from the installed program to its modules, so that an installation can be moved.
modules_from_program = libraries_from_programs / 'guestip'

executable(
  'terraform-provider-guestip',
  files(
    'main.c',
    'resources/guestip/functions.c',
    'resources/guestip/provider.c',
    'resources/guestip/wait.c',
  ),
  c_args: '-DMODULES_FROM_PROGRAM="@0@"'.format(modules_from_program),
  dependencies: [terraform_front, terraform_server, loop, cc.find_library('dl', required: false)],
  install: true,
  install_rpath: '$ORIGIN/@0@:$ORIGIN/@0@/..'.format(modules_from_program),
)

subdir('resources/images')
if get_option('libvirt').allowed()
  subdir('resources/libvirt')
endif
if get_option('proxmox').allowed()
  subdir('resources/proxmox')
endif
