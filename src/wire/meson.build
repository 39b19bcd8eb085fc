wire_needs = [core, loop, dependency('libmnl', include_type: 'system')]
wire = declare_dependency(
  link_with: static_library(
    'wire',
    files(
      'answer.c',
      'arp.c',
      'datagram-asker.c',
      'dhcp.c',
      'filter.c',
      'frame-asker.c',
      'frame.c',
      'ndp.c',
      'netlink.c',
      'packet-socket.c',
      'question.c',
      'received-answer.c',
      'snoop-table.c',
    ),
    dependencies: wire_needs,
  ),
  dependencies: wire_needs,
)
