/* The attributes of proxmox_vm_qemu, with the options in which Proxmox stores them. */
#include "terraform/providers/telmate/vm/vm-schema.h"

#include "terraform/providers/telmate/resources.h"
#include "terraform/providers/telmate/vm/codecs.h"
#include "terraform/providers/telmate/vm/drive-schema.h"
#include "terraform/providers/telmate/vm/refused-schema.h"
#include "terraform/providers/telmate/vm/server-vm.h"
#include "terraform/wait/attributes.h"

#define CHOSEN (TF_OPTIONAL | TF_COMPUTED)
#define FIXED (TF_OPTIONAL | TF_REPLACES)

static const TfAttribute cpu_flag_attributes[] = {
    UNUSED_ROW("aes", &tf_string),
    UNUSED_ROW("amd_no_ssb", &tf_string),
    UNUSED_ROW("amd_ssbd", &tf_string),
    UNUSED_ROW("hv_evmcs", &tf_string),
    UNUSED_ROW("hv_tlbflush", &tf_string),
    UNUSED_ROW("ibpb", &tf_string),
    UNUSED_ROW("md_clear", &tf_string),
    UNUSED_ROW("pbpe1gb", &tf_string),
    UNUSED_ROW("pcid", &tf_string),
    UNUSED_ROW("spec_ctrl", &tf_string),
    UNUSED_ROW("ssbd", &tf_string),
    UNUSED_ROW("virt_ssbd", &tf_string),
    { 0 },
};

const TfAttribute telmate_cpu_attributes[] = {
    { "cores", &tf_int, TF_OPTIONAL, .default_text = "1", .min = 1,
      OPTION("cores", .unset = "1", .flags = MAPPING_EXPLICIT), .doc = "For each socket." },
    { "sockets", &tf_int, TF_OPTIONAL, .default_text = "1", .min = 1,
      OPTION("sockets", .unset = "1", .flags = MAPPING_EXPLICIT), .doc = "How many." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "host",
      OPTION("cpu", "cputype", .unset = "kvm64", .flags = MAPPING_EXPLICIT), .doc = "The model." },
    { "numa", &tf_bool, TF_OPTIONAL, .default_text = "false",
      OPTION("numa", .flags = MAPPING_EXPLICIT), .doc = "Whether NUMA is on." },
    { "vcores", &tf_int, TF_OPTIONAL, .default_text = "0", OPTION("vcpus"),
      .doc = "How many vCPUs are plugged in; 0 is all." },
    { "limit", &tf_int, TF_OPTIONAL, .default_text = "0", OPTION("cpulimit"),
      .doc = "In CPUs' worth of time; 0 is none." },
    { "units", &tf_int, TF_OPTIONAL, .default_text = "0", OPTION("cpuunits"),
      .doc = "Its weight among the node's VMs." },
    { "affinity", &tf_string, TF_OPTIONAL, OPTION("affinity"),
      .doc = "The node's cores to run on; for `root@pam`." },
    NOT_BUILT_ROW("flags", TF_BLOCK_LIST(cpu_flag_attributes)),
    { 0 },
};

static const TfAttribute startup_attributes[] = {
    { "order", &tf_int, TF_OPTIONAL, .default_text = "-1",
      OPTION("startup", "order", .unset = "-1"), .doc = "Its turn when the node boots." },
    { "startup_delay", &tf_int, TF_OPTIONAL, .default_text = "-1",
      OPTION("startup", "up", .unset = "-1"), .doc = "Seconds before the next VM starts." },
    { "shutdown_timeout", &tf_int, TF_OPTIONAL, .default_text = "-1",
      OPTION("startup", "down", .unset = "-1"), .doc = "Seconds that it gets to shut down." },
    { 0 },
};

static const TfAttribute nic_attributes[] = {
    { "id", &tf_int, TF_REQUIRED, .max = 31, .doc = "The N of `netN`." },
    { "model", &tf_string, TF_REQUIRED, PROPERTY("model"), .doc = "Such as `virtio` or `e1000`." },
    { "bridge", &tf_string, TF_OPTIONAL, .default_text = "nat", PROPERTY("bridge"),
      .doc = "The node's bridge." },
    { "macaddr", &tf_string, CHOSEN, .validate = codec_validate_mac, .equivalent = codec_same_mac,
      PROPERTY("macaddr", .codec = &codec_lower_mac), .doc = "By default a random one." },
    { "tag", &tf_int, TF_OPTIONAL, .max = 4095, PROPERTY("tag"), .doc = "The VLAN; 0 is none." },
    { "firewall", &tf_bool, TF_OPTIONAL, .default_text = "false", PROPERTY("firewall"),
      .doc = "Whether Proxmox's firewall applies." },
    { "link_down", &tf_bool, TF_OPTIONAL, .default_text = "false", PROPERTY("link_down"),
      .doc = "Unplugs the cable." },
    { "mtu", &tf_int, TF_OPTIONAL, PROPERTY("mtu"), .doc = "1 is the bridge's." },
    { "queues", &tf_int, TF_OPTIONAL, PROPERTY("queues"), .doc = "VirtIO queues." },
    { "rate", &tf_int, TF_OPTIONAL, PROPERTY("rate"), .doc = "In MB/s; 0 is no limit." },
    RULE_ATTRIBUTES(0),
    { 0 },
};

static const TfAttribute efi_attributes[] = {
    { "storage", &tf_string, TF_REQUIRED, PROPERTY(DRIVE_STORAGE), .doc = "The storage." },
    { "efitype", &tf_string, CHOSEN | TF_REPLACES, .one_of = "2m,4m",
      PROPERTY("efitype", .unset = "2m", .initial = "4m", .flags = MAPPING_EXPLICIT),
      .doc = "By default `4m`." },
    { "format", &tf_string, CHOSEN, PROPERTY(DRIVE_FORMAT, .initial = "raw"),
      .doc = "By default raw." },
    { "pre_enrolled_keys", &tf_bool, CHOSEN | TF_REPLACES, PROPERTY("pre-enrolled-keys"),
      .doc = "Whether it has the usual Secure Boot keys." },
    { 0 },
};

static const TfAttribute tpm_attributes[] = {
    { "storage", &tf_string, TF_REQUIRED | TF_REPLACES, PROPERTY(DRIVE_STORAGE),
      .doc = "The storage." },
    { "version", &tf_string, FIXED, .default_text = "v2.0", .one_of = "v1.2,v2.0",
      PROPERTY("version", .unset = "v1.2", .flags = MAPPING_EXPLICIT),
      .doc = "The TPM's version." },
    { 0 },
};

static const TfAttribute serial_attributes[] = {
    { "id", &tf_int, TF_REQUIRED, .max = 3, .doc = "The N of `serialN`." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "socket", PROPERTY(NULL),
      .doc = "`socket`, or a device of the node." },
    { 0 },
};

static const TfAttribute smbios_attributes[] = {
    UNUSED_ROW("family", &tf_string),  UNUSED_ROW("manufacturer", &tf_string),
    UNUSED_ROW("product", &tf_string), UNUSED_ROW("serial", &tf_string),
    UNUSED_ROW("sku", &tf_string),     UNUSED_ROW("uuid", &tf_string),
    UNUSED_ROW("version", &tf_string), { 0 },
};

static const TfAttribute vga_attributes[] = {
    { "type", &tf_string, TF_OPTIONAL, .default_text = "std",
      PROPERTY("type", .unset = "std", .flags = MAPPING_EXPLICIT),
      .doc = "Such as `qxl` or `serial0`." },
    { "memory", &tf_int, TF_OPTIONAL, PROPERTY("memory"), .doc = "In MiB." },
    { 0 },
};

static const TfAttribute usb_attributes[] = {
    { "id", &tf_int, TF_REQUIRED, .max = 4,
      .doc = "The N of `usbN`. With no device named, it is a SPICE port." },
    { "device_id", &tf_string, TF_OPTIONAL, .conflicts = "port_id,mapping_id,host",
      .doc = "`VENDOR:PRODUCT`." },
    { "port_id", &tf_string, TF_OPTIONAL, .conflicts = "mapping_id,host", .doc = "`BUS-PORT`." },
    { "mapping_id", &tf_string, TF_OPTIONAL, .conflicts = "host", PROPERTY("mapping"),
      .doc = "A resource mapping." },
    { "host", &tf_string, TF_OPTIONAL, .deprecated = "Use device_id or port_id.",
      .doc = "Either of those." },
    { "usb3", &tf_bool, TF_OPTIONAL, PROPERTY("usb3"), .doc = "Whether it is USB 3." },
    { 0 },
};

static const TfAttribute unused_disk_attributes[] = {
    { "slot", &tf_int, .doc = "The N of `unusedN`." },
    { "storage", &tf_string, .doc = "Its storage." },
    { "file", &tf_string, .doc = "Its name there." },
    { 0 },
};

#define TIME_ROW(name, text) \
    { \
        name, &tf_string, TF_OPTIONAL, .validate = validate_time, .doc = (text) \
    }

static const TfAttribute timeouts_attributes[] = {
    TIME_ROW("create", "For creating it."),
    TIME_ROW("read", "For a refresh."),
    TIME_ROW("update", "For updating it."),
    TIME_ROW("delete", "For destroying it."),
    TIME_ROW("default", "For any of those; by default `20m`."),
    { 0 },
};

/* "started" only says that a new VM is started, so for an existing VM it is never a change. */
static bool same_vm_state(const TfValue *prior, const TfValue *other)
{
    return g_strcmp0(tf_get_string(other, NULL), "started") == 0;
}

/* Telmate/proxmox never stores ci_wait, and a state that it wrote must not show that as a
 * change. */
static bool same_unless_stored(const TfValue *prior, const TfValue *other)
{
    return !prior;
}

#define IPCONFIG_ROW(n) \
    { \
        "ipconfig" #n, &tf_string, TF_OPTIONAL, \
            .equivalent = codec_same_properties, OPTION("ipconfig" #n), \
            .doc = "cloud-init's addresses for `net" #n "`, such as `ip=dhcp`." \
    }
#define SLEEP_ROW(name, seconds) \
    { \
        name, &tf_int, TF_OPTIONAL, .default_text = (seconds), \
                                    .doc = "Costs no time: nothing here waits by sleeping." \
    }
#define NOTE_ROW(name, flags) \
    { \
        name, &tf_string, flags, .doc = "Only kept in the state, as by Telmate/proxmox 3." \
    }
#define OLD_CPU_ROW(name, type, successor) \
    { \
        name, type, TF_OPTIONAL, .conflicts = "cpu", .deprecated = "Use cpu { " successor " }.", \
                                 .doc = "As `cpu." successor "`." \
    }

/* telmate_vm_attributes() fills in the types that are NULL here. */
static TfAttribute vm_attributes[] = {
    LEGACY_ID_ROW("`NODE/qemu/VMID`."),
    { "vmid", &tf_int, CHOSEN | TF_REPLACES, .min = -1, .max = LAST_VM_ID,
      .equivalent = codec_same_unless_positive, .doc = "By default, or with 0, a free one." },
    { "smbios_uuid", &tf_string, TF_COMPUTED | TF_KEEPS_STATE,
      .doc = "Tells this VM from a later one with the same id, which is never touched." },
    { "force_create", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "If a VM has that `vmid` already, it is stopped and taken over." },
    { "target_node", &tf_string, TF_OPTIONAL, .conflicts = "target_nodes",
      .doc = "The node. A change migrates the VM." },
    { "target_nodes", &tf_string_set, TF_OPTIONAL, .doc = "Or the nodes that it may be on." },
    { "current_node", &tf_string, TF_COMPUTED, .doc = "The node that it is on." },
    { "clone", &tf_string, FIXED, .conflicts = "clone_id,pxe",
      .doc = "The name of the VM to clone. The clone keeps only the drives, NICs, serial ports and "
             "USB devices that are declared, and gets this resource's defaults." },
    { "clone_id", &tf_int, FIXED, .conflicts = "pxe", .doc = "Or its id." },
    { "full_clone", &tf_bool, FIXED, .default_text = "true", .doc = "False makes a linked clone." },
    { "linked_vmid", &tf_int, TF_COMPUTED, .doc = "The template of a linked clone." },
    { "pxe", &tf_bool, FIXED, .doc = "Checks that `boot` has a NIC in its order." },
    { "force_recreate_on_change_of", &tf_string, FIXED, .doc = "Any text." },

    { "name", &tf_string, TF_OPTIONAL, OPTION("name", .flags = MAPPING_KEEP_IF_EMPTY),
      .doc = "A DNS name." },
    { "description", &tf_string, TF_OPTIONAL, .default_text = "Managed by Terraform.",
      .equivalent = codec_same_description,
      OPTION("description", .codec = &codec_description, .flags = MAPPING_NOT_READ),
      .doc = "The VM's notes." },
    { "desc", &tf_string, TF_OPTIONAL, .conflicts = "description",
      .equivalent = codec_same_description, .deprecated = "Use description.",
      .doc = "As `description`." },
    { "tags", &tf_string, TF_OPTIONAL, .equivalent = codec_same_word_set,
      OPTION("tags", .codec = &codec_tag_string), .doc = "Joined by `;` or `,`, in any order." },
    { "pool", &tf_string, TF_OPTIONAL, OPTION(OPTION_POOL), .doc = "The pool." },
    { "hastate", &tf_string, TF_OPTIONAL, OPTION(OPTION_HA, "state"),
      .doc = "Puts it under high availability, in this state, such as `started`." },
    { "hagroup", &tf_string, TF_OPTIONAL, OPTION(OPTION_HA, "group"),
      .doc = "Its HA group, with `hastate`." },
    { "power_state", &tf_string, TF_OPTIONAL, .one_of = "running,stopped",
      .doc = "By default it runs." },
    { "vm_state", &tf_string, TF_OPTIONAL, .one_of = "running,started,stopped",
      .conflicts = "power_state", .equivalent = same_vm_state, .deprecated = "Use power_state.",
      .doc = "As `power_state`; `started` starts a new VM and then leaves it be." },
    { "start_at_node_boot", &tf_bool, TF_OPTIONAL, .doc = "Whether it starts with its node." },
    { "onboot", &tf_bool, TF_OPTIONAL, .conflicts = "start_at_node_boot",
      .deprecated = "Use start_at_node_boot.", .doc = "As `start_at_node_boot`." },
    { "startup_shutdown", TF_BLOCK_LIST(startup_attributes), TF_OPTIONAL, .max_items = 1,
      GROUP_OF_OPTIONS, .doc = "Its place among the node's VMs; -1 is Proxmox's default." },
    { "startup", &tf_string, TF_OPTIONAL, .conflicts = "startup_shutdown",
      .equivalent = codec_same_properties, .deprecated = "Use startup_shutdown.",
      .doc = "The same as `order=1,up=30,down=60`." },
    { "protection", &tf_bool, TF_OPTIONAL, .default_text = "false",
      OPTION("protection", .flags = MAPPING_EXPLICIT), .doc = "Forbids removing it or its disks." },

    { "agent", &tf_int, TF_OPTIONAL, .default_text = "0", .max = 1,
      OPTION("agent", "enabled", .codec = &codec_switch, .flags = MAPPING_EXPLICIT),
      .doc = "1 gives the VM a channel for the guest agent." },
    { "memory", &tf_int, TF_OPTIONAL, .default_text = "512",
      OPTION("memory", "current", .unset = "512", .flags = MAPPING_EXPLICIT), .doc = "In MiB." },
    { "balloon", &tf_int, TF_OPTIONAL, .default_text = "0",
      OPTION("balloon", .flags = MAPPING_EXPLICIT),
      .doc = "The least that ballooning leaves, in MiB; 0 turns it off." },
    { "cpu", TF_BLOCK_LIST(telmate_cpu_attributes), TF_OPTIONAL, .max_items = 1, GROUP_OF_OPTIONS,
      .doc = "The processors." },
    OLD_CPU_ROW("cores", &tf_int, "cores"),
    OLD_CPU_ROW("sockets", &tf_int, "sockets"),
    OLD_CPU_ROW("cpu_type", &tf_string, "type"),
    OLD_CPU_ROW("numa", &tf_bool, "numa"),
    OLD_CPU_ROW("vcpus", &tf_int, "vcores"),
    { "bios", &tf_string, TF_OPTIONAL, .default_text = "seabios", .one_of = "ovmf,seabios",
      OPTION("bios", .unset = "seabios", .flags = MAPPING_EXPLICIT), .doc = "The firmware." },
    { "machine", &tf_string, TF_OPTIONAL, OPTION("machine", .flags = MAPPING_KEEP_IF_EMPTY),
      .doc = "Such as `q35`." },
    { "qemu_os", &tf_string, TF_OPTIONAL,
      OPTION("ostype", .unset = "other", .flags = MAPPING_KEEP_IF_EMPTY | MAPPING_EXPLICIT),
      .doc = "Such as `l26` or `win11`." },
    { "scsihw", &tf_string, TF_OPTIONAL, .default_text = "lsi",
      OPTION("scsihw", .unset = "lsi", .flags = MAPPING_EXPLICIT), .doc = "The SCSI controller." },
    { "boot", &tf_string, CHOSEN, OPTION("boot"), .doc = "Such as `order=scsi0;net0`." },
    { "bootdisk", &tf_string, CHOSEN,
      .doc = "The disk that a `boot` in the old form, `c`, means." },
    { "kvm", &tf_bool, TF_OPTIONAL, .default_text = "true",
      OPTION("kvm", .unset = "1", .flags = MAPPING_EXPLICIT), .doc = "Hardware virtualisation." },
    { "tablet", &tf_bool, TF_OPTIONAL, .default_text = "true",
      OPTION("tablet", .unset = "1", .flags = MAPPING_EXPLICIT),
      .doc = "A USB tablet as pointer." },
    { "hotplug", &tf_string, TF_OPTIONAL, .default_text = "network,disk,usb",
      .equivalent = codec_same_word_set,
      OPTION("hotplug", .unset = "network,disk,usb", .flags = MAPPING_EXPLICIT),
      .doc = "What can change while it runs." },
    { "args", &tf_string, TF_OPTIONAL, OPTION("args", .flags = MAPPING_KEEP_IF_EMPTY),
      .doc = "More arguments for QEMU; for `root@pam`." },

    { "disk", NULL, TF_OPTIONAL, .key = "slot", .conflicts = "disks",
      .doc = "A drive. Removing its block detaches it." },
    { "disks", NULL, TF_OPTIONAL, .max_items = 1,
      .doc = "Or all drives, by bus and slot. One that is not declared is detached." },
    { "unused_disk", TF_LIST_OF(TF_OBJECT_OF(unused_disk_attributes)), TF_COMPUTED,
      .doc = "Disks that have been detached." },
    { "efidisk", TF_BLOCK_LIST(efi_attributes), CHOSEN | TF_COUNT_REPLACES, .max_items = 1,
      OPTION("efidisk0"), .doc = "Where OVMF keeps its variables." },
    { "tpm_state", TF_BLOCK_LIST(tpm_attributes), TF_OPTIONAL, .max_items = 1,
      OPTION("tpmstate0", .flags = MAPPING_OPT_IN), .doc = "A TPM." },
    { "network", TF_BLOCK_LIST(nic_attributes), TF_OPTIONAL, .max_items = 32, .key = "id",
      OPTION("net", .flags = MAPPING_NUMBERED), .doc = "A NIC." },
    { "serial", TF_BLOCK_SET(serial_attributes), TF_OPTIONAL,
      OPTION("serial", .flags = MAPPING_NUMBERED), .doc = "A serial port." },
    { "usb", TF_BLOCK_LIST(usb_attributes), TF_OPTIONAL, .max_items = 5, .key = "id",
      OPTION("usb", .flags = MAPPING_NUMBERED), .doc = "A USB device of the node." },
    { "vga", TF_BLOCK_SET(vga_attributes), TF_OPTIONAL, OPTION("vga", .flags = MAPPING_OPT_IN),
      .doc = "The display." },

    { "ciuser", &tf_string, TF_OPTIONAL, OPTION("ciuser"), .doc = "cloud-init's first user." },
    { "cipassword", &tf_string, TF_OPTIONAL | TF_SENSITIVE,
      OPTION("cipassword", .flags = MAPPING_NOT_READ), .doc = "That user's password." },
    { "sshkeys", &tf_string, TF_OPTIONAL, .equivalent = codec_same_keys,
      OPTION("sshkeys", .codec = &codec_key_string),
      .doc = "Public keys, a line for each. A change does not restart the VM; others to cloud-init "
             "do." },
    { "ciupgrade", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Whether packages are upgraded at the first boot; from Proxmox VE 8." },
    { "cicustom", &tf_string, FIXED, .equivalent = codec_same_properties, OPTION("cicustom"),
      .doc = "Snippets, such as `vendor=local:snippets/agent.yaml`." },
    { "searchdomain", &tf_string, TF_OPTIONAL, OPTION("searchdomain"), .doc = "For DNS." },
    { "nameserver", &tf_string, TF_OPTIONAL, .equivalent = codec_same_words,
      OPTION("nameserver", .codec = &codec_words),
      .doc = "Addresses, joined by spaces or commas." },
    IPCONFIG_ROW(0),
    IPCONFIG_ROW(1),
    IPCONFIG_ROW(2),
    IPCONFIG_ROW(3),
    IPCONFIG_ROW(4),
    IPCONFIG_ROW(5),
    IPCONFIG_ROW(6),
    IPCONFIG_ROW(7),
    IPCONFIG_ROW(8),
    IPCONFIG_ROW(9),
    IPCONFIG_ROW(10),
    IPCONFIG_ROW(11),
    IPCONFIG_ROW(12),
    IPCONFIG_ROW(13),
    IPCONFIG_ROW(14),
    IPCONFIG_ROW(15),

    { "automatic_reboot", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether a change that cannot be made live restarts the VM, or stays pending." },
    { "automatic_reboot_severity", &tf_string, TF_OPTIONAL, .default_text = "error",
      .one_of = "error,warning", .doc = "What a restart that was withheld is." },
    { "reboot_required", &tf_bool, TF_COMPUTED, .doc = "Whether changes are pending." },
    { "timeouts", TF_BLOCK(timeouts_attributes), TF_OPTIONAL,
      .doc = "Limits; the wait for an address has its own." },

    { "define_connection_info", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "False neither waits for an address nor reports one." },
    { "agent_timeout", &tf_int, TF_OPTIONAL, .default_text = "90", .min = 1, .max = G_MAXINT32,
      .doc = "Seconds to wait for an address. A refresh never waits." },
    { "skip_ipv4", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Waits for IPv6 instead." },
    { "skip_ipv6", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Otherwise IPv6 is waited for if `ipconfig0` asks for it, and else gets 3 s." },
    { "default_ipv4_address", &tf_string, TF_COMPUTED,
      .doc = "A static one in `ipconfig0`, else the first NIC's best; or empty." },
    { "default_ipv6_address", &tf_string, TF_COMPUTED, .doc = "The same for IPv6." },
    { "ssh_host", &tf_string, TF_COMPUTED, .doc = "The former, else the latter." },
    { "ssh_port", &tf_string, TF_COMPUTED, .doc = "`22`, while it runs." },
    RESULT_ATTRIBUTES,

    SLEEP_ROW("additional_wait", "5"),
    SLEEP_ROW("clone_wait", "10"),
    { "ci_wait", &tf_int, TF_OPTIONAL, .default_text = "30", .equivalent = same_unless_stored,
      .doc = "Costs no time either." },
    NOTE_ROW("os_type", TF_OPTIONAL),
    NOTE_ROW("ssh_user", FIXED),
    NOTE_ROW("ssh_private_key", TF_OPTIONAL | TF_SENSITIVE),

    NOT_BUILT_ROW("os_network_config", &tf_string),
    NOT_BUILT_ROW("ssh_forward_ip", &tf_string),
    NOT_BUILT_ROW("hostpci", TF_BLOCK_LIST(telmate_hostpci_attributes)),
    NOT_BUILT_ROW("pci", TF_BLOCK_LIST(telmate_pci_attributes)),
    NOT_BUILT_ROW("pcis", NULL),
    NOT_BUILT_ROW("rng", TF_BLOCK_LIST(telmate_rng_attributes)),
    { "smbios", TF_BLOCK_LIST(smbios_attributes), .flags = CHOSEN | TF_NOT_BUILT },
    { "usbs", NULL, TF_OPTIONAL | TF_NOT_BUILT, .doc = "Use `usb` blocks." },
    { 0 },
};

const TfAttribute *telmate_vm_attributes(void)
{
    static const struct {
        const char *name;
        const TfType *(*generate)(void);
    } generated[] = {
        { "disk", telmate_disk_type },
        { "disks", telmate_disks_type },
        { "pcis", telmate_pcis_type },
        { "usbs", telmate_usbs_type },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(generated); i++) {
        const TfAttribute *row = tf_attribute_find(vm_attributes, generated[i].name);

        vm_attributes[row - vm_attributes].type = generated[i].generate();
    }
    return vm_attributes;
}
