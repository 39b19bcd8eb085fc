foreach name : ['merge', 'uri', 'xml']
  test(
    'terraform-libvirt-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: terraform_libvirt_library,
      dependencies: terraform_libvirt_needs,
    ),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
