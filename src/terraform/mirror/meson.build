# The launchers through which `init` finds the providers, offline. Terraform and OpenTofu search
# this folder when the prefix is /usr, /usr/local or ~/.local.
mirror = get_option('datadir') / 'terraform/plugins/terraform.local/guestip'

# A lock file names the version that it was made with, so no release ever leaves this list.
released_versions = ['0.1.0', '0.2.0']
assert(meson.project_version() in released_versions, 'Add this version to released_versions.')

go_architectures = {'aarch64': 'arm64', 'x86': '386', 'x86_64': 'amd64'}
family = host_machine.cpu_family()
if family == 'ppc64' and host_machine.endian() == 'little'
  family = 'ppc64le'
endif
platform = 'linux_' + go_architectures.get(family, family)

# Each provider, and the option that it needs.
providers = {'guestip': 'terraform', 'libvirt': 'libvirt', 'proxmox': 'proxmox', 'telmate': 'proxmox'}

foreach name, option : providers
  if get_option(option).allowed()
    foreach version : released_versions
      install_data(
        '../launcher.sh',
        rename: 'terraform-provider-' + name,
        install_dir: mirror / name / version / platform,
        install_mode: 'rwxr-xr-x',
      )
    endforeach
  endif
endforeach
