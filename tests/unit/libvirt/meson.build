libvirt_tests = {
  'backend': [],
  'claims': [],
  'dating': [],
  'errors': [],
  'frames': ['frame-builder.c'],
  'host': [],
  'xml': [],
}
foreach name, extra_sources : libvirt_tests
  test(
    'libvirt-' + name,
    executable('test-' + name, 'test-' + name + '.c', extra_sources, dependencies: libvirt_backend),
    suite: 'libvirt',
    protocol: 'tap',
  )
endforeach
