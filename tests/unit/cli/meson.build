test(
  'reference-examples',
  executable('test-reference-examples', 'test-reference-examples.c', dependencies: cli),
  args: files('../../../docs/reference/command.md'),
  protocol: 'tap',
)
