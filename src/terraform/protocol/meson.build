tfplugin_messages = custom_target(
  'tfplugin',
  input: 'tfplugin.proto',
  output: ['tfplugin.pb-c.c', 'tfplugin.pb-c.h'],
  command: [
    find_program('protoc-c'),
    '--proto_path=' + meson.current_source_dir(),
    '--c_out=@OUTDIR@',
    meson.current_source_dir() / 'tfplugin.proto',
  ],
)
terraform_protocol_libraries = [
  terraform_plugin,
  dependency('libnghttp2', include_type: 'system'),
  dependency('libprotobuf-c', include_type: 'system'),
  dependency('openssl', version: '>= 3.0', include_type: 'system'),
]
terraform_protocol = declare_dependency(
  link_with: static_library(
    'terraform-protocol',
    tfplugin_messages,
    files(
      'arena.c',
      'dispatch.c',
      'grpc-connection.c',
      'grpc.c',
      'handshake.c',
      'message-schema.c',
      'message.c',
      'methods-function.c',
      'methods.c',
      'relay.c',
      'server.c',
      'service.c',
      'tls.c',
      'upstream.c',
    ),
    dependencies: terraform_protocol_libraries,
  ),
  sources: tfplugin_messages[1],
  include_directories: '.',
  dependencies: terraform_protocol_libraries,
)
