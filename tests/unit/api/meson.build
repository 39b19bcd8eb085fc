if get_option('qga').allowed()
  test(
    'api',
    executable('test-api', 'test-api.c', dependencies: [guestip, unit_support]),
    protocol: 'tap',
    depends: backend_modules,
  )
endif
