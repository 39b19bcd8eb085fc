foreach name : ['address', 'json-rows', 'secrets']
  test(
    'util-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: unit_support),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
