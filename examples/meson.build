# Built so that they keep compiling, and for the tests to run; never installed.
foreach name : ['wait', 'watch']
  executable(
    name,
    'library' / name + '.c',
    include_directories: public_headers,
    link_with: libguestip,
  )
endforeach
