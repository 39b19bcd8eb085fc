# Making and fetching disk images, for the providers that upload them.
terraform_images_libraries = [
  util,
  gio,
  dependency('libarchive', include_type: 'system'),
  dependency('libcurl', version: '>= 7.81', include_type: 'system'),
]
terraform_images = declare_dependency(
  link_with: static_library(
    'terraform-images',
    files('cidata.c', 'download.c'),
    dependencies: terraform_images_libraries,
  ),
  dependencies: terraform_images_libraries,
)
