libvirt_tests = {
  'backend': [],
  'staleness': [],
  'errors': [],
  'host': [],
  'call-table': [],
  'xml': [],
}
foreach name, extra_sources : libvirt_tests
  test(
    'libvirt-' + name,
    executable('test-' + name, 'test-' + name + '.c', extra_sources, dependencies: [libvirt_backend, unit_support]),
    suite: 'libvirt',
    protocol: 'tap',
  )
endforeach
