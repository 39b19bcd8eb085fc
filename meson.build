project(
  'guestip',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGUESTIP_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  '-fvisibility=hidden',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wvla',
  # Callbacks have the parameters that their library prescribes.
  '-Wno-unused-parameter',
  language: 'c',
)

# ASan wraps the XDR functions that libvirt uses, and looks for the real ones only at start-up.
# Unless their library is loaded by then, long before our libvirt module, it jumps to NULL.
if get_option('b_sanitize').contains('address') and get_option('libvirt').allowed()
  load_xdr_early = '-Wl,--push-state,--no-as-needed,-l:libtirpc.so.3,--pop-state'
  add_project_link_arguments(cc.get_supported_link_arguments(load_xdr_early), language: 'c')
endif

# src/archive/start.c tells the loader where to look, and it must look nowhere else.
if get_option('archive')
  add_project_link_arguments('-Wl,-z,nodefaultlib', language: 'c')
endif

glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
gio = dependency('gio-2.0', include_type: 'system')
json_c = dependency('json-c', version: '>= 0.15', include_type: 'system')

public_headers = include_directories('include')
private_headers = include_directories('include', 'src')
module_dir = get_option('libdir') / 'guestip'

# Installed files find one another by relative paths, so that they run from any prefix.
libraries_from_programs = run_command(
  'realpath',
  '--canonicalize-missing',
  '--no-symlinks',
  '--relative-to=' + get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'),
  check: true,
).stdout().strip()

subdir('src')

# Built here, so that it is build/guestip.
executable(
  'guestip',
  cli_sources,
  dependencies: [guestip, cli_dependencies],
  install: true,
  install_rpath: '$ORIGIN' / libraries_from_programs,
)

# The command looks for the provider beside itself, where an installation has it.
if get_option('terraform').allowed()
  custom_target(
    input: terraform_program,
    output: 'terraform-provider-guestip',
    command: ['ln', '--symbolic', '--force', '@INPUT@', '@OUTPUT@'],
    build_by_default: true,
  )
endif

subdir('docs/man')
if get_option('tests')
  subdir('examples')
  subdir('tests')
endif
