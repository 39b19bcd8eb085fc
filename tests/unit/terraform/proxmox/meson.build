test(
  'terraform-proxmox-settings',
  executable(
    'test-settings',
    'test-settings.c',
    link_with: terraform_proxmox_library,
    dependencies: terraform_proxmox_needs,
  ),
  protocol: 'tap',
)
