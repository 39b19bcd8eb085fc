test(
  'agent-files',
  executable('test-files', 'test-files.c', dependencies: [agent, unit_support]),
  protocol: 'tap',
)
if get_option('qga').allowed()
  test(
    'qga-framing',
    executable('test-framing', 'test-framing.c', dependencies: [qga_backend, unit_support]),
    protocol: 'tap',
  )
endif
