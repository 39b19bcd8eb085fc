wire_needs = [core, loop, dependency('libmnl', include_type: 'system')]
wire = declare_dependency(
  link_with: static_library(
    'wire',
    files(
      'arp.c',
      'claims.c',
      'dhcp.c',
      'filter.c',
      'frame.c',
      'ndp.c',
      'netlink.c',
    ),
    dependencies: wire_needs,
  ),
  dependencies: wire_needs,
)
