# The cloud-init image, which the libvirt and Telmate providers both make.
terraform_images_libraries = [
  util,
  gio,
  dependency('libarchive', include_type: 'system'),
]
terraform_images = declare_dependency(
  link_with: static_library(
    'terraform-images',
    files('cidata.c'),
    dependencies: terraform_images_libraries,
  ),
  dependencies: terraform_images_libraries,
)
