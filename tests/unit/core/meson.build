core_tests = [
  'choice',
  'input',
  'matcher',
  'observation',
  'proof',
  'rule',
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
