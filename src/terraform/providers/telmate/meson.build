terraform_telmate_needs = [
  terraform_plugin,
  terraform_images,
  proxmox_api,
]

# The unit tests link this too.
terraform_telmate_library = static_library(
  'terraform-telmate-parts',
  files(
    'api-context.c',
    'api-thread.c',
    'cloud-init-disk.c',
    'cluster.c',
    'configure.c',
    'provider.c',
    'server-arguments.c',
    'server-task.c',
    'storage.c',
    'vm/address-outputs.c',
    'vm/apply.c',
    'vm/clone-source.c',
    'vm/codecs.c',
    'vm/config-patch.c',
    'vm/creation.c',
    'vm/drive-blocks.c',
    'vm/drive-schema.c',
    'vm/drives.c',
    'vm/error-path.c',
    'vm/id-allocation.c',
    'vm/mapping-read.c',
    'vm/mapping-to-patch.c',
    'vm/operation.c',
    'vm/patch-parameters.c',
    'vm/plan-checks.c',
    'vm/policy.c',
    'vm/refused-schema.c',
    'vm/server-vm-steps.c',
    'vm/server-vm.c',
    'vm/vm-attributes.c',
    'vm/vm-lifecycle.c',
    'vm/vm-options.c',
    'vm/vm-qemu.c',
    'vm/vm-schema.c',
  ),
  dependencies: terraform_telmate_needs,
)

terraform_module_providers += {
  'telmate': declare_dependency(
    link_with: terraform_telmate_library,
    dependencies: terraform_telmate_needs,
  ),
}
