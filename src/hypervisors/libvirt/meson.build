libvirt = dependency('libvirt', version: '>= 8.0', include_type: 'system')
libxml2 = dependency('libxml-2.0', include_type: 'system')

# What the Terraform resources share with the back end.
libvirt_common_needs = [backend, libvirt, libxml2, cc.find_library('dl', required: false)]
libvirt_common = declare_dependency(
  link_with: static_library(
    'libvirt-common',
    files('errors.c', 'open.c', 'uri.c', 'xml.c'),
    dependencies: libvirt_common_needs,
  ),
  dependencies: libvirt_common_needs,
)
