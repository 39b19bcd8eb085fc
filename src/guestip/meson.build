# The modules. They are built here because libguestip looks for them in a folder of this name beside
# itself, in the build tree as in an installation.
backend_modules = []
foreach name : backend_names
  backend_modules += shared_module(
    name,
    'backend-entry.c',
    name_prefix: '',
    c_args: '-DBACKEND=@0@_backend'.format(name),
    dependencies: get_variable(name + '_backend'),
    install: true,
    install_dir: module_dir,
  )
endforeach

if not get_option('terraform').allowed()
  subdir_done()
endif

foreach name, provider : terraform_module_providers
  shared_module(
    'terraform-' + name,
    'provider-entry.c',
    name_prefix: '',
    c_args: '-DPROVIDER=@0@_provider_module'.format(name),
    dependencies: provider,
    install: true,
    install_dir: module_dir,
    install_rpath: '$ORIGIN:$ORIGIN/..',
  )
endforeach

if 'telmate' in terraform_module_providers
  shared_module(
    'terraform-telmate-cidata',
    'cidata-entry.c',
    name_prefix: '',
    dependencies: terraform_images,
    install: true,
    install_dir: module_dir,
  )
endif
