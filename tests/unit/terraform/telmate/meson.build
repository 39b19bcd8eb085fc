test(
  'terraform-telmate-settings',
  executable(
    'test-settings',
    'test-settings.c',
    link_with: terraform_telmate_library,
    dependencies: terraform_telmate_needs,
  ),
  protocol: 'tap',
)
