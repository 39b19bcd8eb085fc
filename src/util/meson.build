util_needs = [glib, json_c, cc.find_library('dl', required: false)]

# Nothing here has state that changes, so the library and each module link their own copy.
util = declare_dependency(
  link_with: static_library(
    'util',
    files(
      'address.c',
      'duration.c',
      'json-input.c',
      'json-strict.c',
      'mac.c',
      'user-message.c',
      'module.c',
      'pasted.c',
      'pattern.c',
      'reason.c',
      'text.c',
    ),
    include_directories: private_headers,
    dependencies: util_needs,
  ),
  include_directories: private_headers,
  dependencies: util_needs,
)

# This is a library of its own, so that only its users link libxml2.
if get_option('libvirt').allowed() or get_option('vsphere').allowed()
  xml_needs = [util, dependency('libxml-2.0', include_type: 'system')]
  xml = declare_dependency(
    link_with: static_library('xml', 'xml.c', dependencies: xml_needs),
    dependencies: xml_needs,
  )
endif
