foreach name : ['waiting', 'new-boot', 'pacing', 'probe', 'proving', 'searching', 'timers']
  test(
    'engine-' + name,
    executable(
      'test-' + name,
      ['test-' + name + '.c', 'fixture.c'],
      link_with: engine_library,
      dependencies: [guestip, backend, unit_support],
    ),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
