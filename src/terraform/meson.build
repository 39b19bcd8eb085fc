msgpack = dependency('msgpack-c', 'msgpack', include_type: 'system')

# What the program and the providers' modules share: the plugin library, and the parts of a waiting
# resource. It is private, and of one version with them all.
terraform_plugin_library = shared_library(
  'guestip-terraform',
  files(
    'plugin/call.c',
    'plugin/codec-json.c',
    'plugin/codec-msgpack.c',
    'plugin/compare.c',
    'plugin/describe.c',
    'plugin/lifecycle.c',
    'plugin/msgpack-check.c',
    'plugin/planning.c',
    'plugin/requires-replace.c',
    'plugin/state-shape.c',
    'plugin/tables.c',
    'plugin/validate.c',
    'plugin/value-path.c',
    'plugin/value.c',
    'wait/advice.c',
    'wait/attributes.c',
    'wait/conditions.c',
    'wait/library-client.c',
    'wait/libvirt-provider-uri.c',
    'wait/ready.c',
    'wait/refresh.c',
    'wait/shared-address.c',
    'wait/telmate-addresses.c',
    'wait/vm-wait.c',
  ),
  c_args: '-fvisibility=default',
  dependencies: [guestip, core, gio, msgpack],
  install: true,
  install_dir: module_dir,
  install_rpath: '$ORIGIN/..',
)

terraform_plugin = declare_dependency(
  link_with: terraform_plugin_library,
  dependencies: [guestip, glib, gio],
)

subdir('protocol')
subdir('providers/front')

# The way from the installed program to its libraries, so that an installation can be moved.
modules_from_program = libraries_from_programs / 'guestip'

terraform_program = executable(
  'terraform-provider-guestip',
  files(
    'main.c',
    'providers/guestip/functions.c',
    'providers/guestip/provider.c',
    'providers/guestip/wait-resource.c',
  ),
  dependencies: [terraform_front, terraform_protocol, loop, util],
  install: true,
  install_rpath: '$ORIGIN/@0@:$ORIGIN/@0@/..'.format(modules_from_program),
)

subdir('images')

# The providers that are loaded on demand. Each folder adds a dependency that brings its table.
terraform_module_providers = {}
if get_option('libvirt').allowed()
  subdir('providers/libvirt')
endif
if get_option('proxmox').allowed()
  subdir('providers/telmate')
endif
