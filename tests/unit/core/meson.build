core_tests = [
  'address',
  'choice',
  'input',
  'json-rows',
  'matcher',
  'proof',
  'rule',
  'secrets',
  'verdict',
]
foreach name : core_tests
  test(
    'core-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: unit_support),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
