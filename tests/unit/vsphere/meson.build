foreach name : ['soap', 'reply-filter', 'inventory']
  test(
    'vsphere-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [unit_support, vsphere_backend]),
    suite: 'vsphere',
    protocol: 'tap',
  )
endforeach
