terraform_proxmox_needs = [
  terraform_kit,
  terraform_images,
  proxmox_api,
  cc.find_library('dl', required: false),
]

# The unit tests link this too.
terraform_proxmox_library = static_library(
  'terraform-proxmox-parts',
  files(
    'cluster.c',
    'configure.c',
    'job.c',
    'provider.c',
    'scratch.c',
    'storage.c',
    'task.c',
    'telmate/cloud-init-disk.c',
    'telmate/dialect.c',
    'telmate/drive-schema.c',
    'telmate/drives.c',
    'telmate/refused-schema.c',
    'telmate/vm-schema.c',
    'telmate/vm-wait.c',
    'telmate/vm.c',
    'vm/apply.c',
    'vm/birth.c',
    'vm/blame.c',
    'vm/codecs.c',
    'vm/drives.c',
    'vm/guest-steps.c',
    'vm/guest.c',
    'vm/life.c',
    'vm/options.c',
    'vm/plan.c',
    'vm/source.c',
    'vm/spec.c',
    'vm/stored-describe.c',
    'vm/stored-read.c',
    'vm/wait.c',
    'vm/write.c',
  ),
  dependencies: terraform_proxmox_needs,
)

shared_module(
  'terraform-proxmox',
  name_prefix: '',
  link_whole: terraform_proxmox_library,
  dependencies: terraform_proxmox_needs,
  install: true,
  install_dir: module_dir,
  install_rpath: terraform_module_rpath,
)

shared_module(
  'terraform-proxmox-cidata',
  'telmate/cidata-module.c',
  name_prefix: '',
  include_directories: private_headers,
  dependencies: terraform_images,
  install: true,
  install_dir: module_dir,
)
