// Small providers for the front's tests, on HashiCorp's own libraries. $SMALL_PROVIDER chooses one.
//
// None talks to a hypervisor. Each pretends to have made a VM that the test has started, and
// appends what it was asked, as a line of JSON, to the file $SMALL_PROVIDER_LOG.
package main

import (
	"encoding/json"
	"os"
)

func record(entry map[string]any) {
	file, err := os.OpenFile(os.Getenv("SMALL_PROVIDER_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	if err := json.NewEncoder(file).Encode(entry); err != nil {
		panic(err)
	}
}

func main() {
	switch name := os.Getenv("SMALL_PROVIDER"); name {
	case "telmate-3":
		serveWithSDK("proxmox_vm_qemu", telmateVM())
	case "telmate-without-switch":
		vm := telmateVM()
		delete(vm.Schema, "define_connection_info")
		serveWithSDK("proxmox_vm_qemu", vm)
	case "telmate-with-trust":
		serveWithSDK("proxmox_vm_qemu", telmateVM(), "ca_file", "fingerprint")
	case "old-bpg":
		serveWithSDK("proxmox_virtual_environment_vm", oldBpgVM())
	case "strict":
		serveStrict()
	case "echo":
		serveEcho()
	default:
		panic("there is no small provider " + name)
	}
}
