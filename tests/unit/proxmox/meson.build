proxmox_tests = {
  'config': [],
  'session': ['fake-http.c'],
}
foreach name, extra_sources : proxmox_tests
  test(
    'proxmox-' + name,
    executable('test-' + name, 'test-' + name + '.c', extra_sources, dependencies: proxmox_backend),
    suite: 'proxmox',
    protocol: 'tap',
  )
endforeach
