# Built only by test_threads.py, with ThreadSanitizer.
foreach name : ['many-threads', 'self-check']
  executable(name, name + '.c', dependencies: [guestip, glib], build_by_default: false)
endforeach
