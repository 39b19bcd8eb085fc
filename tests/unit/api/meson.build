if get_option('qga').allowed()
  test(
    'api',
    executable('test-api', 'test-api.c', dependencies: [guestip, unit_support]),
    protocol: 'tap',
    depends: backend_modules,
  )
endif

test(
  'api-first-use',
  executable('test-first-use', 'test-first-use.c', dependencies: [guestip, dependency('threads')]),
  timeout: 120,
)
