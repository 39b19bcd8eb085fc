terraform_telmate_needs = [
  terraform_plugin,
  terraform_images,
  proxmox_api,
]

# The unit tests link this too.
terraform_telmate_library = static_library(
  'terraform-telmate-parts',
  files(
    'api-thread.c',
    'cloud-init-disk.c',
    'cluster.c',
    'configure.c',
    'job.c',
    'provider.c',
    'scratch.c',
    'server-arguments.c',
    'storage.c',
    'task.c',
    'vm-qemu/address-outputs.c',
    'vm-qemu/dialect.c',
    'vm-qemu/drive-blocks.c',
    'vm-qemu/drive-schema.c',
    'vm-qemu/refused-schema.c',
    'vm-qemu/vm-qemu.c',
    'vm-qemu/vm-schema.c',
    'vm/apply.c',
    'vm/codecs.c',
    'vm/drives.c',
    'vm/error-path.c',
    'vm/handlers.c',
    'vm/id-allocation.c',
    'vm/plan-checks.c',
    'vm/server-vm-steps.c',
    'vm/server-vm.c',
    'vm/source.c',
    'vm/spec.c',
    'vm/stored-describe.c',
    'vm/stored-read.c',
    'vm/vm-options.c',
    'vm/wait-start.c',
    'vm/write.c',
  ),
  dependencies: terraform_telmate_needs,
)

terraform_module_providers += {
  'telmate': declare_dependency(
    link_with: terraform_telmate_library,
    dependencies: terraform_telmate_needs,
  ),
}
