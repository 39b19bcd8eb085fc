foreach name : ['activity', 'backend', 'call-table', 'errors', 'host', 'reply-timer', 'staleness', 'xml']
  test(
    'libvirt-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [libvirt_backend, unit_support]),
    suite: 'libvirt',
    protocol: 'tap',
  )
endforeach
