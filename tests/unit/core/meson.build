foreach name : ['address', 'choice', 'input', 'json-rows', 'matcher', 'rule', 'secrets', 'verdict']
  test(
    'core-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: unit_support),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
