foreach name : ['advice', 'lifecycle', 'plan', 'value']
  test(
    'terraform-' + name,
    executable('test-' + name, 'test-' + name + '.c', 'plugin-support.c', dependencies: [terraform_plugin, core]),
    protocol: 'tap',
    timeout: 120,
  )
endforeach

test(
  'terraform-front',
  executable('test-front', 'test-front.c', 'plugin-support.c', dependencies: [terraform_front, terraform_protocol]),
  protocol: 'tap',
)

if get_option('libvirt').allowed()
  subdir('libvirt')
endif
if get_option('proxmox').allowed()
  subdir('telmate')
endif
