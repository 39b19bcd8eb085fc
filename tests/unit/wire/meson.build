foreach name : ['snoop-table', 'frames', 'questions']
  sources = ['test-' + name + '.c', 'frame-builder.c']
  test(
    'wire-' + name,
    executable('test-' + name, sources, dependencies: [wire, unit_support]),
    suite: 'wire',
    protocol: 'tap',
  )
endforeach
