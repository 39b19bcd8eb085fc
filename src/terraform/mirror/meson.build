# The launchers through which `init` finds the providers, offline. Terraform and OpenTofu search
# this folder when the prefix is /usr, /usr/local or ~/.local.
mirror = get_option('datadir') / 'terraform/plugins'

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

launchers = []
foreach name, option : providers
  if get_option(option).allowed()
    foreach version : released_versions
      launchers += '@OUTPUT@/guestip' / name / version / platform / 'terraform-provider-' + name
    endforeach
  endif
endforeach

# The folder is made anew, so that it loses the providers that have been switched off.
lay_out = 'rm -rf "$1"; shift; for each; do install -D -m 755 "$0" "$each"; done'
custom_target(
  input: '../launcher.sh',
  output: 'terraform.local',
  command: ['sh', '-ec', lay_out, '@INPUT@', '@OUTPUT@', launchers],
  install: true,
  install_dir: mirror,
)
