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
    'api-context.c',
    'provider.c',
    'scratch.c',
    'server-arguments.c',
    'storage.c',
    'server-task.c',
    'vm/address-outputs.c',
    'vm/special-attributes.c',
    'vm/drive-blocks.c',
    'vm/drive-schema.c',
    'vm/refused-schema.c',
    'vm/vm-qemu.c',
    'vm/vm-schema.c',
    'vm/apply.c',
    'vm/codecs.c',
    'vm/drives.c',
    'vm/error-path.c',
    'vm/vm-lifecycle.c',
    'vm/creation.c',
    'vm/plan-checks.c',
    'vm/server-vm-steps.c',
    'vm/server-vm.c',
    'vm/clone-source.c',
    'vm/config-patch.c',
    'vm/mapping-to-patch.c',
    'vm/mapping-read.c',
    'vm/vm-options.c',
    'vm/wait-start.c',
    'vm/patch-parameters.c',
  ),
  dependencies: terraform_telmate_needs,
)

terraform_module_providers += {
  'telmate': declare_dependency(
    link_with: terraform_telmate_library,
    dependencies: terraform_telmate_needs,
  ),
}
