vsphere_needs = [backend, http, xml]
vsphere_library = static_library(
  'vsphere-backend',
  files(
    'backend.c',
    'find.c',
    'inventory.c',
    'login.c',
    'observe.c',
    'reply-filter.c',
    'server-objects.c',
    'session.c',
    'soap.c',
    'staleness.c',
    'subscription.c',
    'vm-record.c',
    'vm.c',
  ),
  dependencies: vsphere_needs,
)
vsphere_backend = declare_dependency(link_with: vsphere_library, dependencies: vsphere_needs)
