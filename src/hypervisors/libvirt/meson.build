libvirt = dependency('libvirt', version: '>= 8.0', include_type: 'system')

# connect/ is shared with the Terraform provider.
libvirt_common_needs = [util, loop, libvirt, xml, cc.find_library('dl', required: false)]
libvirt_common = declare_dependency(
  link_with: static_library(
    'libvirt-common',
    files('connect/errors.c', 'connect/open.c', 'connect/uri.c'),
    dependencies: libvirt_common_needs,
  ),
  dependencies: libvirt_common_needs,
)

libvirt_needs = [
  libvirt_common,
  agent,
  dependency('libvirt-qemu', include_type: 'system'),
  wire,
  dependency('threads'),
]

libvirt_library = static_library(
  'libvirt-backend',
  files(
    'activity.c',
    'agent-errors.c',
    'agent-queue.c',
    'asker.c',
    'backend.c',
    'boot.c',
    'call-table.c',
    'connection.c',
    'domain-xml.c',
    'events.c',
    'find.c',
    'firmware.c',
    'guest-path.c',
    'host-monitor.c',
    'host.c',
    'lease-file.c',
    'look-agent.c',
    'look-job.c',
    'look-leases.c',
    'look-machine.c',
    'look-neighbours.c',
    'look-wire.c',
    'network-cache.c',
    'network-xml.c',
    'passthrough.c',
    'polkit.c',
    'port-forwards.c',
    'remote-asker.c',
    'remote-ports.c',
    'remote-shell.c',
    'reply-timer.c',
    'staleness.c',
    'vm-ask.c',
    'vm-look.c',
    'vm.c',
  ),
  dependencies: libvirt_needs,
)
libvirt_backend = declare_dependency(link_with: libvirt_library, dependencies: libvirt_needs)
