foreach name : ['client', 'syntax']
  test(
    'http-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: http, export_dynamic: true),
    suite: 'http',
    protocol: 'tap',
  )
endforeach
