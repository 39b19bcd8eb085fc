vsphere_needs = [backend, http, dependency('libxml-2.0', include_type: 'system')]
vsphere_library = static_library(
  'vsphere-backend',
  files(
    '../xml.c',
    'backend.c',
    'feed.c',
    'freshness.c',
    'inventory.c',
    'login.c',
    'machine.c',
    'observe.c',
    'session.c',
    'soap.c',
    'trim.c',
  ),
  dependencies: vsphere_needs,
)
vsphere_backend = declare_dependency(link_with: vsphere_library, dependencies: vsphere_needs)
