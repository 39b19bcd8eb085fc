api_sources = files(
  'advice.c',
  'cancel.c',
  'client.c',
  'error.c',
  'glib-setup.c',
  'offline.c',
  'request.c',
  'result.c',
  'wait.c',
)
api_symbols = meson.current_source_dir() / 'guestip.map'
