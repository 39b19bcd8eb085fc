/* The table of proxmox_virtual_environment_vm. */
#include "hypervisors/proxmox/property.h"
#include "terraform/resources/common/rows.h"
#include "terraform/resources/proxmox/bpg/vm.h"
#include "terraform/resources/proxmox/resources.h"
#include "terraform/resources/proxmox/vm/codecs.h"

#define CHOSEN (TF_OPTIONAL | TF_COMPUTED)
#define FIXED (TF_OPTIONAL | TF_REPLACES)
#define VM_IDS .min = FIRST_VM_ID, .max = LAST_VM_ID

static const TfAttribute wait_for_ip_attributes[] = {
    { "ipv4", &tf_bool, TF_OPTIONAL, .doc = "Waits for an IPv4 address on some NIC." },
    { "ipv6", &tf_bool, TF_OPTIONAL, .doc = "Waits for an IPv6 address on some NIC." },
    { "disabled", &tf_bool, TF_OPTIONAL, .doc = "The agent is never asked." },
    { 0 },
};

static const TfAttribute agent_attributes[] = {
    { "enabled", &tf_bool, TF_OPTIONAL, .default_text = "false",
      STORED("agent", "enabled", .flags = STORED_EXPLICIT),
      .doc = "Whether the VM has a channel for the agent." },
    { "trim", &tf_bool, TF_OPTIONAL, .default_text = "false",
      STORED("agent", "fstrim_cloned_disks", .flags = STORED_EXPLICIT),
      .doc = "Trims after a disk has moved." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "virtio", .one_of = "isa,virtio",
      STORED("agent", "type", .unset = "virtio", .flags = STORED_EXPLICIT),
      .doc = "The kind of channel." },
    { "timeout", &tf_string, TF_OPTIONAL, .default_text = "15m", .validate = validate_time,
      .doc = "How long an address is waited for. A refresh never waits." },
    { "wait_for_ip", TF_BLOCK_LIST(wait_for_ip_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "The families to wait for." },
    { 0 },
};

static const TfAttribute clone_attributes[] = {
    { "vm_id", &tf_int, TF_REQUIRED | TF_REPLACES, VM_IDS, .doc = "The source." },
    { "node_name", &tf_string, FIXED, .doc = "Not needed: the source is found on any node." },
    { "full", &tf_bool, FIXED, .default_text = "true", .doc = "False makes a linked clone." },
    { "datastore_id", &tf_string, FIXED, .doc = "The storage for a full clone's disks." },
    { "retries", &tf_int, FIXED, .default_text = "1",
      .doc = "How often to try in all. Attempts that lose a lock or an id do not count." },
    { 0 },
};

static const TfAttribute cpu_attributes[] = {
    { "cores", &tf_int, TF_OPTIONAL, .default_text = "1", .min = 1,
      STORED("cores", .unset = "1", .flags = STORED_EXPLICIT), .doc = "For each socket." },
    { "sockets", &tf_int, TF_OPTIONAL, .default_text = "1", .min = 1,
      STORED("sockets", .unset = "1", .flags = STORED_EXPLICIT), .doc = "How many." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "qemu64",
      STORED("cpu", "cputype", .unset = "qemu64", .flags = STORED_EXPLICIT),
      .doc = "The model, such as `host` or `x86-64-v2-AES`." },
    { "flags", &tf_string_list, TF_OPTIONAL, .validate = validate_word,
      STORED("cpu", "flags", .codec = &codec_semicolon_list), .doc = "Such as `+aes`." },
    { "numa", &tf_bool, TF_OPTIONAL, .default_text = "false",
      STORED("numa", .flags = STORED_EXPLICIT), .doc = "Whether NUMA is on." },
    { "hotplugged", &tf_int, TF_OPTIONAL, .default_text = "0", STORED("vcpus"),
      .doc = "How many vCPUs are plugged in; 0 is all." },
    { "limit", &tf_number, TF_OPTIONAL, .default_text = "0", STORED("cpulimit"),
      .doc = "In CPUs' worth of time; 0 is none." },
    { "units", &tf_int, CHOSEN, STORED("cpuunits"), .doc = "Its weight among the node's VMs." },
    { "affinity", &tf_string, TF_OPTIONAL, STORED("affinity"),
      .doc = "The node's cores to run on; for `root@pam`." },
    { "architecture", &tf_string, TF_OPTIONAL, STORED("arch"),
      .doc = "`x86_64` or `aarch64`; for `root@pam`." },
    { 0 },
};

static const TfAttribute memory_attributes[] = {
    { "dedicated", &tf_int, TF_OPTIONAL, .default_text = "512", .min = 64,
      STORED("memory", "current", .unset = "512", .flags = STORED_EXPLICIT), .doc = "In MiB." },
    { "floating", &tf_int, TF_OPTIONAL, .default_text = "0",
      STORED("balloon", .flags = STORED_EXPLICIT),
      .doc = "The least that ballooning leaves, in MiB; 0 turns it off." },
    { "shared", &tf_int, TF_OPTIONAL, .default_text = "0", STORED("ivshmem", "size"),
      .doc = "Memory shared with the node, in MiB." },
    { "hugepages", &tf_string, TF_OPTIONAL, STORED("hugepages"), .doc = "`2`, `1024` or `any`." },
    { "keep_hugepages", &tf_bool, TF_OPTIONAL, .default_text = "false", STORED("keephugepages"),
      .doc = "Keeps them reserved while the VM is off." },
    { 0 },
};

static const TfAttribute nic_attributes[] = {
    { "bridge", &tf_string, TF_OPTIONAL, .default_text = "vmbr0", PROPERTY("bridge"),
      .doc = "The node's bridge." },
    { "model", &tf_string, TF_OPTIONAL, .default_text = "virtio", PROPERTY("model"),
      .one_of = "e1000,e1000e,rtl8139,virtio,vmxnet3", .doc = "The card." },
    { "mac_address", &tf_string, CHOSEN, .validate = validate_mac, .equivalent = same_mac,
      PROPERTY("macaddr", .codec = &codec_mac), .doc = "By default a random one." },
    { "vlan_id", &tf_int, TF_OPTIONAL, .default_text = "0", PROPERTY("tag"), .doc = "0 is none." },
    { "trunks", &tf_string, TF_OPTIONAL, PROPERTY("trunks"), .doc = "VLANs, joined by `;`." },
    { "firewall", &tf_bool, TF_OPTIONAL, .default_text = "false",
      PROPERTY("firewall", .flags = STORED_EXPLICIT),
      .doc = "Whether Proxmox's firewall applies." },
    { "disconnected", &tf_bool, TF_OPTIONAL, PROPERTY("link_down"), .doc = "Unplugs the cable." },
    { "mtu", &tf_int, TF_OPTIONAL, .default_text = "0", PROPERTY("mtu"),
      .doc = "1 is the bridge's." },
    { "queues", &tf_int, TF_OPTIONAL, .default_text = "0", PROPERTY("queues"),
      .doc = "VirtIO queues." },
    { "rate_limit", &tf_number, TF_OPTIONAL, .default_text = "0", PROPERTY("rate"),
      .doc = "In MB/s; 0 is none." },
    { "enabled", &tf_bool, TF_OPTIONAL, .default_text = "true", GROUP(STORED_PRESENCE),
      .doc = "False leaves this NIC's number unused." },
    RULE_ROWS(0),
    { 0 },
};

static const TfAttribute operating_system_attributes[] = {
    { "type", &tf_string, TF_OPTIONAL, .default_text = "other",
      STORED("ostype", .unset = "other", .flags = STORED_EXPLICIT),
      .doc = "Such as `l26` or `win11`." },
    { 0 },
};

static const TfAttribute startup_attributes[] = {
    { "order", &tf_int, TF_OPTIONAL, .default_text = "-1",
      STORED("startup", "order", .unset = "-1"), .doc = "Its turn when the node boots." },
    { "up_delay", &tf_int, TF_OPTIONAL, .default_text = "-1",
      STORED("startup", "up", .unset = "-1"), .doc = "Seconds before the next VM starts." },
    { "down_delay", &tf_int, TF_OPTIONAL, .default_text = "-1",
      STORED("startup", "down", .unset = "-1"), .doc = "Seconds that it gets to shut down." },
    { 0 },
};

static const TfAttribute vga_attributes[] = {
    { "type", &tf_string, TF_OPTIONAL, .default_text = "std",
      STORED("vga", "type", .unset = "std", .flags = STORED_EXPLICIT),
      .doc = "Such as `qxl` or `serial0`." },
    { "memory", &tf_int, TF_OPTIONAL, .default_text = "16",
      STORED("vga", "memory", .unset = "16", .flags = STORED_EXPLICIT), .doc = "In MiB." },
    { "clipboard", &tf_string, TF_OPTIONAL, STORED("vga", "clipboard"), .doc = "`vnc` shares it." },
    { 0 },
};

static const TfAttribute serial_attributes[] = {
    { "device", &tf_string, TF_OPTIONAL, .default_text = "socket", PROPERTY(NULL),
      .doc = "`socket`, or a device of the node." },
    { 0 },
};

static bool validate_pci_slot(const TfValue *value, GError **error)
{
    if (proxmox_key_number(tf_get_string(value, NULL), "hostpci") >= 0)
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not hostpci and a number",
                tf_get_string(value, NULL));
    return false;
}

static const TfAttribute pci_attributes[] = {
    { "device", &tf_string, TF_REQUIRED, .validate = validate_pci_slot,
      .doc = "The slot, such as `hostpci0`." },
    { "id", &tf_string, TF_OPTIONAL, PROPERTY("host"), .doc = "Its PCI address; for `root@pam`." },
    { "mapping", &tf_string, TF_OPTIONAL, PROPERTY("mapping"), .doc = "Or a resource mapping." },
    { "mdev", &tf_string, TF_OPTIONAL, PROPERTY("mdev"), .doc = "A mediated device's type." },
    { "pcie", &tf_bool, TF_OPTIONAL, PROPERTY("pcie", .flags = STORED_EXPLICIT),
      .doc = "On a PCI Express port; for `q35`." },
    { "rombar", &tf_bool, TF_OPTIONAL, PROPERTY("rombar", .unset = "1", .flags = STORED_EXPLICIT),
      .doc = "Whether the guest sees its ROM." },
    { "rom_file", &tf_string, TF_OPTIONAL, PROPERTY("romfile"), .doc = "A ROM to use instead." },
    { "xvga", &tf_bool, TF_OPTIONAL, PROPERTY("x-vga", .flags = STORED_EXPLICIT),
      .doc = "Whether it is the primary GPU." },
    { 0 },
};

static const TfAttribute usb_attributes[] = {
    { "host", &tf_string, TF_OPTIONAL, PROPERTY("host"), .doc = "A device, a port or `spice`." },
    { "mapping", &tf_string, TF_OPTIONAL, PROPERTY("mapping"), .doc = "Or a resource mapping." },
    { "usb3", &tf_bool, TF_OPTIONAL, PROPERTY("usb3", .flags = STORED_EXPLICIT),
      .doc = "Whether it is USB 3." },
    { 0 },
};

static const TfAttribute rng_attributes[] = {
    { "source", &tf_string, TF_REQUIRED, PROPERTY("source"), .doc = "Such as `/dev/urandom`." },
    { "max_bytes", &tf_int, CHOSEN, PROPERTY("max_bytes", .initial = "1024"),
      .doc = "In each period." },
    { "period", &tf_int, CHOSEN, PROPERTY("period", .initial = "1000"), .doc = "In milliseconds." },
    { 0 },
};

static const TfAttribute amd_sev_attributes[] = {
    UNUSED_ROW("allow_smt", &tf_bool), UNUSED_ROW("kernel_hashes", &tf_bool),
    UNUSED_ROW("no_debug", &tf_bool),  UNUSED_ROW("no_key_sharing", &tf_bool),
    UNUSED_ROW("type", &tf_string),    { 0 },
};

static const TfAttribute audio_attributes[] = {
    UNUSED_ROW("device", &tf_string),
    UNUSED_ROW("driver", &tf_string),
    UNUSED_ROW("enabled", &tf_bool),
    { 0 },
};

static const TfAttribute numa_attributes[] = {
    UNUSED_ROW("cpus", &tf_string),      UNUSED_ROW("device", &tf_string),
    UNUSED_ROW("hostnodes", &tf_string), UNUSED_ROW("memory", &tf_int),
    UNUSED_ROW("policy", &tf_string),    { 0 },
};

const TfAttribute smbios_attributes[] = {
    UNUSED_ROW("family", &tf_string),  UNUSED_ROW("manufacturer", &tf_string),
    UNUSED_ROW("product", &tf_string), UNUSED_ROW("serial", &tf_string),
    UNUSED_ROW("sku", &tf_string),     UNUSED_ROW("uuid", &tf_string),
    UNUSED_ROW("version", &tf_string), { 0 },
};

static const TfAttribute virtiofs_attributes[] = {
    UNUSED_ROW("cache", &tf_string),    UNUSED_ROW("direct_io", &tf_bool),
    UNUSED_ROW("expose_acl", &tf_bool), UNUSED_ROW("expose_xattr", &tf_bool),
    UNUSED_ROW("mapping", &tf_string),  { 0 },
};

static const TfAttribute watchdog_attributes[] = {
    UNUSED_ROW("action", &tf_string),
    UNUSED_ROW("enabled", &tf_bool),
    UNUSED_ROW("model", &tf_string),
    { 0 },
};

static bool validate_own_id(const TfValue *value, GError **error)
{
    const int64_t id = tf_get_int(value, NULL);

    if (id == -1 || (id >= FIRST_VM_ID && id <= LAST_VM_ID))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "It must be from %d to %d, or -1.", FIRST_VM_ID, LAST_VM_ID);
    return false;
}

#define SECONDS_ROW(name, seconds, text) \
    { \
        name, &tf_int, TF_OPTIONAL, .default_text = (seconds), .doc = "Seconds " text \
    }

const TfAttribute bpg_vm_attributes[] = {
    LEGACY_ID_ROW("The VM's id, as text."),
    { "vm_id", &tf_int, CHOSEN | TF_REPLACES, .validate = validate_own_id,
      .equivalent = same_unless_positive,
      .doc = "From 100 to 999999999. By default, or with -1, a free one." },
    SMBIOS_UUID_ROW,
    { "node_name", &tf_string, TF_REQUIRED,
      .doc = "The node. A change replaces the VM, unless `migrate` is set." },
    { "migrate", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Whether a change of node migrates the VM." },
    { "clone", TF_BLOCK_LIST(clone_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "Makes the VM a clone, which keeps its source's settings where the configuration is "
             "silent. A block that is there applies its defaults." },
    { "name", &tf_string, TF_OPTIONAL, STORED("name"), .doc = "A DNS name." },
    { "description", &tf_string, TF_OPTIONAL, .equivalent = same_description,
      STORED("description", .codec = &codec_description), .doc = "The VM's notes." },
    { "tags", &tf_string_list, TF_OPTIONAL, .validate = validate_word, .equivalent = same_word_set,
      STORED("tags", .codec = &codec_tag_list), .doc = "In any order and case." },
    { "pool_id", &tf_string, TF_OPTIONAL,
      STORED(OPTION_POOL, .flags = STORED_OVERRIDES | STORED_STICKY),
      .doc = "The pool. Unsetting it leaves the VM there." },
    { "started", &tf_bool, TF_OPTIONAL, .default_text = "true",
      STORED(OPTION_RUNNING, .flags = STORED_EXPLICIT | STORED_OVERRIDES | STORED_NOT_READ),
      .doc = "Whether it runs." },
    { "template", &tf_bool, TF_OPTIONAL, .default_text = "false", STORED(OPTION_TEMPLATE),
      .doc = "Makes it a template, which cannot be undone." },
    { "on_boot", &tf_bool, TF_OPTIONAL, .default_text = "true",
      STORED("onboot", .flags = STORED_EXPLICIT | STORED_OVERRIDES),
      .doc = "Whether it starts with its node." },
    { "protection", &tf_bool, TF_OPTIONAL, .default_text = "false",
      STORED("protection", .flags = STORED_EXPLICIT), .doc = "Forbids removing it or its disks." },
    { "acpi", &tf_bool, TF_OPTIONAL, .default_text = "true",
      STORED("acpi", .unset = "1", .flags = STORED_EXPLICIT), .doc = "Whether it has ACPI." },
    { "bios", &tf_string, TF_OPTIONAL, .default_text = "seabios", .one_of = "ovmf,seabios",
      STORED("bios", .unset = "seabios", .flags = STORED_EXPLICIT), .doc = "The firmware." },
    { "machine", &tf_string, TF_OPTIONAL, STORED("machine"), .doc = "Such as `q35`." },
    { "scsi_hardware", &tf_string, TF_OPTIONAL, .default_text = "virtio-scsi-pci",
      STORED("scsihw", .unset = "lsi", .flags = STORED_EXPLICIT), .doc = "The SCSI controller." },
    { "boot_order", &tf_string_list, CHOSEN, .validate = validate_word,
      STORED("boot", "order", .codec = &codec_semicolon_list),
      .doc = "By default the CD-ROM, each bus's first disk, then `net0`." },
    { "keyboard_layout", &tf_string, TF_OPTIONAL, .default_text = "en-us",
      STORED("keyboard", .unset = "en-us", .flags = STORED_EXPLICIT), .doc = "For VNC." },
    { "tablet_device", &tf_bool, TF_OPTIONAL, .default_text = "true",
      STORED("tablet", .unset = "1", .flags = STORED_EXPLICIT), .doc = "A USB tablet as pointer." },
    { "hotplug", &tf_string, CHOSEN, .equivalent = same_word_set, STORED("hotplug"),
      .doc = "What can change while it runs, such as `network,disk,usb,memory,cpu`." },
    { "kvm_arguments", &tf_string, TF_OPTIONAL, STORED("args"),
      .doc = "More arguments for QEMU; for `root@pam`." },
    { "hook_script_file_id", &tf_string, TF_OPTIONAL, STORED("hookscript"),
      .doc = "A snippet that the node runs as the VM starts and stops; for `root@pam`." },

    { "agent", TF_BLOCK_LIST(agent_attributes), TF_OPTIONAL, .max_items = 1, GROUP(STORED_IMPLIED),
      .doc = "The guest agent, which tells the addresses." },
    { "cpu", TF_BLOCK_LIST(cpu_attributes), TF_OPTIONAL, .max_items = 1, GROUP(STORED_IMPLIED),
      .doc = "The processors." },
    { "memory", TF_BLOCK_LIST(memory_attributes), TF_OPTIONAL, .max_items = 1,
      GROUP(STORED_IMPLIED), .doc = "The memory." },
    { "operating_system", TF_BLOCK_LIST(operating_system_attributes), TF_OPTIONAL, .max_items = 1,
      GROUP(STORED_IMPLIED), .doc = "What Proxmox tunes the VM for." },
    { "startup", TF_BLOCK_LIST(startup_attributes), TF_OPTIONAL, .max_items = 1, GROUP(0),
      .doc = "Its place among the node's VMs; -1 is Proxmox's default." },
    { "vga", TF_BLOCK_LIST(vga_attributes), CHOSEN, .max_items = 1, GROUP(0),
      .doc = "The display." },
    { "disk", TF_BLOCK_LIST(bpg_disk_attributes), TF_OPTIONAL, .max_items = 31, .key = "interface",
      STORED(ALL_SLOTS, .key = "interface"),
      .doc = "A disk. Removing its block detaches it; disks that never had one are left alone." },
    { "efi_disk", TF_BLOCK_LIST(bpg_efi_attributes), TF_OPTIONAL, .max_items = 1,
      STORED("efidisk0"), .doc = "Where OVMF keeps its variables." },
    { "tpm_state", TF_BLOCK_LIST(bpg_tpm_attributes), TF_OPTIONAL, .max_items = 1,
      STORED("tpmstate0"), .doc = "A TPM." },
    { "cdrom", TF_BLOCK_LIST(bpg_cdrom_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "A CD-ROM drive." },
    { "initialization", TF_BLOCK_LIST(bpg_initialization_attributes), TF_OPTIONAL, .max_items = 1,
      GROUP(0), .doc = "cloud-init. A change restarts the VM." },
    { "network_device", TF_BLOCK_LIST(nic_attributes), CHOSEN | TF_ALSO_ARGUMENT, .max_items = 32,
      STORED("net", .flags = STORED_NUMBERED | STORED_EXCLUSIVE),
      .doc = "Blocks, or a list of at most 32. The n-th is `netN`. With no block, the NICs are "
             "left as they are; `network_device = []` removes them." },
    { "serial_device", TF_BLOCK_LIST(serial_attributes), TF_OPTIONAL, .max_items = 4,
      STORED("serial", .flags = STORED_NUMBERED | STORED_EXCLUSIVE), .doc = "A serial port." },
    { "hostpci", TF_BLOCK_LIST(pci_attributes), TF_OPTIONAL, .max_items = 16, .key = "device",
      STORED("hostpci", .key = "device"), .doc = "A PCI device of the node." },
    { "usb", TF_BLOCK_LIST(usb_attributes), TF_OPTIONAL, STORED("usb", .flags = STORED_NUMBERED),
      .doc = "A USB device of the node." },
    { "rng", TF_BLOCK_LIST(rng_attributes), TF_OPTIONAL, .max_items = 1, STORED("rng0"),
      .doc = "A source of entropy." },

    { "reboot", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Restarts a new VM once, after it has come up." },
    { "reboot_after_update", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether a change that cannot be made live restarts the VM, or stays pending." },
    { "stop_on_destroy", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Skips the shutdown that a VM with an agent gets before it is destroyed." },
    { "purge_on_destroy", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Removes it from backup, replication and HA jobs too." },
    { "delete_unreferenced_disks_on_destroy", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Destroys volumes that carry its id but are not in its configuration too." },
    SECONDS_ROW("timeout_create", "1800", "for creating or updating it."),
    SECONDS_ROW("timeout_clone", "1800", "for cloning it."),
    SECONDS_ROW("timeout_migrate", "1800", "for a migration."),
    SECONDS_ROW("timeout_start_vm", "1800", "for starting it."),
    SECONDS_ROW("timeout_stop_vm", "300", "for stopping it by force."),
    SECONDS_ROW("timeout_shutdown_vm", "1800", "that the guest gets to shut down."),
    SECONDS_ROW("timeout_reboot", "1800", "that it gets to shut down for a restart."),
    { "timeout_move_disk", &tf_int, TF_OPTIONAL, .default_text = "1800",
      .deprecated = "Use timeout_create or timeout_clone.", .doc = "Moves count towards those." },

    { "network_interface_names", &tf_string_list, TF_COMPUTED,
      .doc = "Every interface of the guest, `lo` included, in the agent's order." },
    { "ipv4_addresses", &tf_string_lists, TF_COMPUTED,
      .doc =
          "The IPv4 addresses of each of those, unfiltered, from the reply that ended the wait." },
    { "ipv6_addresses", &tf_string_lists, TF_COMPUTED, .doc = "The same for IPv6." },
    { "mac_addresses", &tf_string_list, CHOSEN,
      .doc = "The MAC of each of those; where the agent is not heard, of each NIC. Setting it "
             "has no effect, and gives a warning." },
    RESULT_ROWS,

    NOT_BUILT_ROW("amd_sev", TF_BLOCK_LIST(amd_sev_attributes)),
    NOT_BUILT_ROW("audio_device", TF_BLOCK_LIST(audio_attributes)),
    NOT_BUILT_ROW("numa", TF_BLOCK_LIST(numa_attributes)),
    NOT_BUILT_ROW("smbios", TF_BLOCK_LIST(smbios_attributes)),
    NOT_BUILT_ROW("virtiofs", TF_BLOCK_LIST(virtiofs_attributes)),
    NOT_BUILT_ROW("watchdog", TF_BLOCK_LIST(watchdog_attributes)),
    { 0 },
};
