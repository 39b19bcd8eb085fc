# libFuzzer targets. They need clang, and are built only by tests/fuzz/run. To keep that quick, most
# name the few sources that they need.
src = '../../src'

fuzz_library = static_library(
  'fuzz',
  'fuzz.c',
  'judge.c',
  src / 'api/error.c',
  src / 'api/offline.c',
  src / 'api/request.c',
  src / 'api/result.c',
  src / 'engine/vm-result.c',
  src / 'engine/uri-scheme.c',
  dependencies: backend,
  build_by_default: false,
)

# A name, a folder of src, the files there, and other libraries.
fuzz_targets = [
  ['rules', '', [], []],
  ['targets', '', [], []],
  ['agent', 'hypervisors/qga', ['framing', 'greeting'], []],
  ['guest-files', '', [], agent],
  ['frames', 'wire', ['answer', 'arp', 'dhcp', 'frame', 'ndp', 'snoop-table'], []],
  ['hcl', 'cli/terraform', ['hcl', 'hcl-node', 'version'], []],
]
if get_option('libvirt').allowed()
  fuzz_targets += [['libvirt', 'hypervisors/libvirt', ['domain-xml', 'network-xml', 'port-forwards'], xml]]
endif
if get_option('proxmox').allowed()
  fuzz_targets += [['proxmox', '', [], proxmox_backend]]
endif
if get_option('vsphere').allowed()
  soap_parts = ['inventory', 'observe', 'reply-filter', 'soap', 'staleness', 'vm-record']
  fuzz_targets += [['soap', 'hypervisors/vsphere', soap_parts, xml]]
endif
if get_option('terraform').allowed()
  codec_parts = ['codec-json', 'codec-msgpack', 'compare', 'msgpack-check', 'tables', 'value', 'value-path']
  fuzz_targets += [
    ['grpc', 'terraform/protocol', ['grpc'], dependency('libnghttp2', include_type: 'system')],
    ['upstream', '', [], [terraform_front, terraform_protocol]],
    ['values', 'terraform/plugin', codec_parts, msgpack],
  ]
endif

foreach target : fuzz_targets
  fuzz_sources = ['fuzz-' + target[0] + '.c']
  foreach part : target[2]
    fuzz_sources += src / target[1] / part + '.c'
  endforeach
  executable(
    'fuzz-' + target[0],
    fuzz_sources,
    link_args: '-fsanitize=fuzzer',
    link_with: fuzz_library,
    dependencies: [backend, target[3]],
    build_by_default: false,
  )
endforeach
