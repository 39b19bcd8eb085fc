vsphere_needs = [backend, http, xml]
vsphere_library = static_library(
  'vsphere-backend',
  files(
    'backend.c',
    'subscription.c',
    'staleness.c',
    'inventory.c',
    'login.c',
    'observe.c',
    'session.c',
    'soap.c',
    'reply-filter.c',
    'vm-record.c',
  ),
  dependencies: vsphere_needs,
)
vsphere_backend = declare_dependency(link_with: vsphere_library, dependencies: vsphere_needs)
