# Making and fetching disk images, for the providers that upload them.
terraform_images_libraries = [
  glib,
  gio,
  dependency('libarchive', include_type: 'system'),
  dependency('libcurl', version: '>= 7.81', include_type: 'system'),
]
terraform_images = declare_dependency(
  link_with: static_library(
    'terraform-images',
    files('cidata.c', 'download.c', '../../http/system-roots.c'),
    include_directories: private_headers,
    dependencies: terraform_images_libraries,
  ),
  dependencies: terraform_images_libraries,
)
