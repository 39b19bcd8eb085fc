/* The attributes of libvirt_domain, and the checks that need no host. */
#include "terraform/providers/libvirt/domain/schema.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/validators.h"
#include "terraform/wait/attributes.h"
#include "terraform/wait/ready.h"
#include "util/mac.h"
#include "util/reason.h"

enum {
    DEFAULT_WAIT_MS = VM_WAIT_DEFAULT_MS,
    DEFAULT_SHUTDOWN_MS = 60 * 1000,
};

static bool validate_mac(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);
    Mac mac;

    if (!text || (mac_parse(text, &mac) && (mac.bytes[0] & 1) == 0))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not a unicast MAC like 52:54:00:12:34:56.", text);
    return false;
}

static bool equivalent_mac(const TfValue *stored, const TfValue *other)
{
    return same_mac(tf_get_string(stored, NULL), tf_get_string(other, NULL));
}

static const TfAttribute nic_attributes[] = {
    { "network_name", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The name of the libvirt network to attach the NIC to." },
    { "network_id", &tf_string, TF_OPTIONAL | TF_COMPUTED, .equivalent = tf_equivalent_any_case,
      .doc = "The UUID of the libvirt network to attach the NIC to." },
    { "bridge", &tf_string, TF_OPTIONAL, .doc = "The host's bridge to attach the NIC to." },
    { "vepa", &tf_string, TF_OPTIONAL,
      .doc = "The host's interface to attach the NIC to, by macvtap in VEPA mode." },
    { "private", &tf_string, TF_OPTIONAL,
      .doc = "The host's interface to attach the NIC to, by macvtap in private mode." },
    { "macvtap", &tf_string, TF_OPTIONAL,
      .doc = "The host's interface to attach the NIC to, by macvtap in bridge mode." },
    { "passthrough", &tf_string, TF_OPTIONAL,
      .doc = "The host's interface to attach the NIC to, by macvtap in passthrough mode." },
    { "mac", &tf_string, TF_OPTIONAL | TF_COMPUTED, .validate = validate_mac,
      .equivalent = equivalent_mac,
      .doc = "The NIC's MAC, which is random by default. If a destroyed domain still has a lease "
             "on the configured address, the NIC takes over that domain's MAC, since it could not "
             "get the address otherwise." },
    { "hostname", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The name in the NIC's DHCP reservation, and so in the network's DNS. By default it "
             "is the domain's name." },
    { "addresses", &tf_string_list, TF_OPTIONAL | TF_COMPUTED, .validate = validate_address,
      .doc = "If you leave this out, it lists the NIC's addresses, best first, with link-local "
             "ones only if a rule accepted them. If you set it on a libvirt network, the first "
             "address of each family gets a DHCP reservation, which is removed with the domain. An "
             "existing reservation that says the same is used, and outlives the domain. The apply "
             "fails if the address is leased to another guest, or if the address or the MAC is in "
             "another reservation that your project did not make. An IPv6 reservation goes by "
             "`hostname`, so no other may have that name." },
    { "wait_for_lease", &tf_bool, TF_OPTIONAL,
      .doc = "Wait until the NIC has an IPv4 address that is not link-local, from any source. A "
             "guest with only IPv6 is accepted after 30 s, with a warning. On a libvirt network, "
             "the IPv4 address is then reserved for the NIC. A rule list, such as `wait_for_ipv4`, "
             "takes the place of this." },
    RULE_ATTRIBUTES(0),
    { "addresses_configured", &tf_bool, TF_COMPUTED,
      .doc = "Whether `addresses` comes from the configuration." },
    { "reserved_addresses", &tf_string_list, TF_COMPUTED,
      .doc = "The addresses that this project has reserved for the NIC. Only these reservations "
             "are removed with it." },
    { 0 },
};

static const TfAttribute disk_attributes[] = {
    { "volume_id", &tf_string, TF_OPTIONAL,
      .doc = "The key of a volume, such as the `id` of a `libvirt_volume`. An image is refused if "
             "its header names a file that is not a volume of a pool, or if another domain uses it "
             "as a raw disk, since a guest may have written that header. If you trust such an "
             "image, attach it by `file`. "
             "On a host with AppArmor, the domain's XML names a volume that is a file by its path, "
             "since AppArmor would deny it to QEMU otherwise. There, give a logical volume as "
             "`block_device`, and end an overlay's name in `.qcow2` unless it is in "
             "`/var/lib/libvirt/images`, so that libvirt may look for its base." },
    { "url", &tf_string, TF_OPTIONAL, .doc = "An image that QEMU reads over the network." },
    { "file", &tf_string, TF_OPTIONAL,
      .doc = "A file on the host. It is a CD-ROM if its name ends in `.iso`, a qcow2 image if it "
             "ends in `.qcow2`, and raw otherwise." },
    { "block_device", &tf_string, TF_OPTIONAL, .doc = "A block device on the host." },
    { "scsi", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Attach it by virtio-scsi, not as a virtio disk." },
    { "wwn", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "A SCSI disk's World Wide Name: 16 hex digits, random by default." },
    { 0 },
};

static const TfAttribute filesystem_attributes[] = {
    { "source", &tf_string, TF_REQUIRED, .doc = "A directory of the host." },
    { "target", &tf_string, TF_REQUIRED, .doc = "The tag by which the guest mounts it." },
    { "accessmode", &tf_string, TF_OPTIONAL, .default_text = "mapped",
      .one_of = "mapped,passthrough,squash", .doc = "How owners and modes are stored." },
    { "readonly", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether the guest is kept from writing to it." },
    { 0 },
};

static const TfAttribute console_attributes[] = {
    { "type", &tf_string, TF_REQUIRED,
      .doc = "`pty`, `tcp` (telnet), or anything else for the device at `source_path`." },
    { "target_port", &tf_string, TF_REQUIRED, .validate = validate_port_text,
      .doc = "The console's port number in the guest." },
    { "target_type", &tf_string, TF_OPTIONAL,
      .doc = "How the guest sees the console, such as `serial` or `virtio`." },
    { "source_path", &tf_string, TF_OPTIONAL, .doc = "A device on the host." },
    { "source_host", &tf_string, TF_OPTIONAL, .default_text = "127.0.0.1",
      .doc = "The address on which a `tcp` console listens." },
    { "source_service", &tf_string, TF_OPTIONAL, .default_text = "0",
      .doc = "The port on which a `tcp` console listens." },
    { 0 },
};

static const TfAttribute graphics_attributes[] = {
    { "type", &tf_string, TF_OPTIONAL, .default_text = "spice", .one_of = "spice,vnc",
      .doc = "The protocol." },
    { "autoport", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether libvirt chooses a free port." },
    { "listen_type", &tf_string, TF_OPTIONAL, .default_text = "none",
      .doc = "`address`, `network` or `socket`; anything else listens nowhere." },
    { "listen_address", &tf_string, TF_OPTIONAL, .default_text = "127.0.0.1",
      .doc = "The address to listen on, if `listen_type` is `address`." },
    { "websocket", &tf_int, TF_OPTIONAL, .min = -1, .max = G_MAXUINT16,
      .doc = "VNC's WebSocket port; -1 takes any." },
    { 0 },
};

static const TfAttribute video_attributes[] = {
    { "type", &tf_string, TF_OPTIONAL, .default_text = "cirrus",
      .doc = "The model, such as `vga`, `qxl` or `virtio`." },
    { 0 },
};

static const TfAttribute cpu_attributes[] = {
    { "mode", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The CPU mode, such as `host-passthrough` or `host-model`." },
    { 0 },
};

static const TfAttribute nvram_attributes[] = {
    { "file", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The file that holds the variables. It is deleted with the domain." },
    { "template", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The file from which a new `file` is copied." },
    { 0 },
};

static const TfAttribute boot_attributes[] = {
    { "dev", &tf_string_list, TF_OPTIONAL, .one_of = "hd,cdrom,network,fd",
      .doc = "The kinds of device to boot from, in order." },
    { 0 },
};

static const TfAttribute tpm_attributes[] = {
    { "model", &tf_string, TF_OPTIONAL, .doc = "The model, such as `tpm-tis` or `tpm-crb`." },
    { "backend_type", &tf_string, TF_OPTIONAL, .default_text = "emulator",
      .one_of = "emulator,passthrough",
      .doc = "Whether swtpm emulates the TPM, or the guest gets the host's own." },
    { "backend_device_path", &tf_string, TF_OPTIONAL,
      .doc = "The device file of the host's TPM, for `passthrough`." },
    { "backend_encryption_secret", &tf_string, TF_OPTIONAL,
      .doc = "The UUID of the libvirt secret that encrypts the emulator's state." },
    { "backend_version", &tf_string, TF_OPTIONAL,
      .doc = "The version of the emulated TPM, `1.2` or `2.0`." },
    { "backend_persistent_state", &tf_bool, TF_OPTIONAL,
      .doc = "Whether the emulated TPM's state outlives the domain." },
    { 0 },
};

static const TfAttribute timeout_attributes[] = {
    { "create", &tf_string, TF_OPTIONAL, .validate = validate_time,
      .doc = "How long to wait for addresses, in an update too. The default is 5 minutes." },
    { "shutdown", &tf_string, TF_OPTIONAL, .validate = validate_time,
      .doc = "How long the guest may take to shut down, for a restart or for `running = false`. "
             "The default is 1 minute." },
    { 0 },
};

/* `name`, `arch` and `disk` have no TF_REPLACES, because replacement.c decides whether a change to
 * them replaces the domain. */
const TfAttribute domain_attributes[] = {
    ID_ATTRIBUTE("The domain's UUID."),
    { "name", &tf_string, TF_REQUIRED,
      .doc = "The domain's name, which must be unique on the host. A change replaces the domain." },
    { "description", &tf_string, TF_OPTIONAL, .doc = "A description, which `virsh desc` shows." },
    { "metadata", &tf_string, TF_OPTIONAL, .doc = "Any text, kept in the domain's `<metadata>`." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "kvm",
      .doc = "The hypervisor. On a host without KVM, `kvm` runs emulated, with a warning." },
    { "memory", &tf_int, TF_OPTIONAL, .default_text = "512", .min = 1,
      .doc = "The memory, in MiB." },
    { "vcpu", &tf_int, TF_OPTIONAL, .default_text = "1", .min = 1,
      .doc = "How many processors it has." },
    { "cpu", TF_BLOCK_LIST(cpu_attributes), TF_OPTIONAL | TF_COMPUTED, .max_items = 1,
      .doc = "The kind of processor." },
    { "arch", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The guest's architecture, which is the host's by default. A change replaces the "
             "domain." },
    { "machine", &tf_string, TF_OPTIONAL | TF_COMPUTED,
      .doc = "The machine type, such as `q35`. On x86 the default is `pc`." },
    { "emulator", &tf_string, TF_OPTIONAL | TF_COMPUTED, .doc = "QEMU's path." },
    { "running", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether it runs. A new domain that waits for an address boots even if this is false, "
             "and is then shut down." },
    { "autostart", &tf_bool, TF_OPTIONAL | TF_COMPUTED, .doc = "Whether it starts with the host." },
    { "qemu_agent", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "This is not needed, since the guest agent is asked whenever it answers." },
    { "firmware", &tf_string, TF_OPTIONAL,
      .doc = "The path of a UEFI image. Set `machine = \"q35\"` with it, since on the default "
             "machine the guest may not see its cloud-init CD." },
    { "nvram", TF_BLOCK_LIST(nvram_attributes), TF_OPTIONAL | TF_COMPUTED, .max_items = 1,
      .doc = "The UEFI variables of `firmware`." },
    { "kernel", &tf_string, TF_OPTIONAL,
      .doc = "The path on the host of a kernel to boot directly." },
    { "initrd", &tf_string, TF_OPTIONAL, .doc = "The path of that kernel's initial RAM disk." },
    { "cmdline", TF_LIST_OF(&tf_string_map), TF_OPTIONAL,
      .doc = "The kernel's arguments, as maps of keys and values. They are sorted, and the key `_` "
             "gives a word without a key." },
    { "boot_device", TF_BLOCK_LIST(boot_attributes), TF_OPTIONAL,
      .doc = "What the firmware boots from." },
    { "cloudinit", &tf_string, TF_OPTIONAL,
      .doc =
          "The id of a `libvirt_cloudinit_disk`. It is swapped or ejected while the domain runs; "
          "adding the first one restarts the domain." },
    { "coreos_ignition", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "The id of a `libvirt_ignition` or `libvirt_combustion`." },
    { "fw_cfg_name", &tf_string, TF_OPTIONAL, .default_text = "opt/com.coreos/config",
      .doc = "The fw_cfg name under which the guest finds `coreos_ignition`." },
    { "disk", TF_BLOCK_LIST(disk_attributes), TF_OPTIONAL | TF_ALSO_ARGUMENT,
      .doc =
          "A disk, whose source is the first of `volume_id`, `url`, `file` and `block_device` that "
          "is set. The first disk that is not a CD-ROM is the system disk, and replacing it "
          "replaces the domain, unless one new volume takes the place of several disks. Other "
          "disks keep their names, such as `vdc`, when you add, remove or reorder blocks." },
    { NICS, TF_BLOCK_LIST(nic_attributes), TF_OPTIONAL,
      .doc = "A virtio NIC. It is attached to the first of `network_name`, `network_id`, `bridge`, "
             "`vepa`, `private`, `macvtap` and `passthrough` that is set, or else to user-mode "
             "NAT. It keeps its MAC when you add, remove or reorder blocks." },
    { "filesystem", TF_BLOCK_LIST(filesystem_attributes), TF_OPTIONAL,
      .doc = "A directory shared by 9p." },
    { "console", TF_BLOCK_LIST(console_attributes), TF_OPTIONAL, .doc = "A text console." },
    { "graphics", TF_BLOCK_LIST(graphics_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "The screen. With no block, an x86 host gives it SPICE on a local port." },
    { "video", TF_BLOCK_LIST(video_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "The graphics card." },
    { "tpm", TF_BLOCK_LIST(tpm_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "A Trusted Platform Module." },
    { "xml", TF_BLOCK_LIST(stylesheet_attributes_in_place), TF_OPTIONAL, .max_items = 1,
      .doc = "Edits the XML before libvirt is given it. What the stylesheet changes is not drift, "
             "and so other changes to the domain's definition on the host go unseen too." },
    READY_BLOCK_ATTRIBUTE,
    { "timeouts", TF_BLOCK(timeout_attributes), TF_OPTIONAL, .doc = "Time limits." },
    { "change_pending", &tf_bool, TF_COMPUTED,
      .doc = "Whether the last update stopped part of the way. The next apply finishes it." },
    RESULT_ATTRIBUTES,
    { 0 },
};

static uint64_t limit_or(const TfValue *domain, const char *path, uint64_t fallback)
{
    const char *text = tf_get_nonempty(domain, path);

    return text ? milliseconds_in(text) : fallback;
}

uint64_t domain_wait_limit(const TfValue *domain)
{
    return limit_or(domain, "timeouts.create", DEFAULT_WAIT_MS);
}

uint64_t domain_shutdown_limit(const TfValue *domain)
{
    return limit_or(domain, "timeouts.shutdown", DEFAULT_SHUTDOWN_MS);
}

static void validate_disk(TfCall *call, const TfValue *disk)
{
    static const char *const sources[] = { "volume_id", "url", "file", "block_device" };
    const char *text = tf_get_nonempty(disk, "url");
    g_autoptr(GUri) url = text ? g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL) : NULL;

    if (url && g_uri_get_userinfo(url))
        tf_warning(call, tf_path_in(call, disk, "url"), "The URL's user and password are not used",
                   "libvirt takes none in a disk's URL. A libvirt_volume's source does.");
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (tf_is_unknown(disk, sources[i]) || tf_get_nonempty(disk, sources[i]))
            return;
    }
    tf_error(call, tf_path_in(call, disk, NULL), "The disk has no source",
             "Set one of volume_id, url, file and block_device.");
}

bool domain_validate(TfCall *call, GError **error)
{
    const TfValue *config = call->config;

    for (size_t i = 0; i < tf_count(config, "disk"); i++)
        validate_disk(call, tf_item(config, "disk", i));
    for (size_t i = 0; i < tf_count(config, NICS); i++)
        validate_rules(call, tf_item(config, NICS, i));
    if (tf_is_known(config, "timeouts.create"))
        ready_validate_settle(call, tf_get(config, "ready"), domain_wait_limit(config));
    if (tf_count(config, "nvram") > 0 && tf_is_known(config, "firmware") &&
        !tf_get_nonempty(config, "firmware") && tf_count(config, "xml") == 0)
        tf_warning(call, "nvram", "nvram has no effect", "It is used only with firmware.");
    return !tf_failed(call);
}

/* A state from before dmacvicar/libvirt had an attribute, such as `type`, stands for that
 * attribute's default. Left null, the attribute would be planned as a change. */
static void fill_in_defaults(TfValue *block, const TfAttribute *attributes)
{
    for (const TfAttribute *row = attributes; row->name; row++) {
        if (row->type->kind == TF_TYPE_STRING && row->default_text && tf_is_null(block, row->name))
            tf_set_string(block, row->name, row->default_text);
    }
}

bool domain_upgrade(TfCall *call, GError **error)
{
    fill_in_defaults(call->state, domain_attributes);
    for (const TfAttribute *row = domain_attributes; row->name; row++) {
        if (row->type->kind != TF_TYPE_BLOCK_LIST)
            continue;
        for (size_t i = 0; i < tf_count(call->state, row->name); i++)
            fill_in_defaults(tf_edit_item(call->state, row->name, i), row->type->attributes);
    }

    /* dmacvicar/libvirt keeps no list of its reservations, but it makes one for each NIC that it
     * waits for. */
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (tf_get_bool(nic, "wait_for_lease") && tf_is_null(nic, "reserved_addresses") &&
            tf_is_null(nic, "addresses_configured"))
            tf_set(nic, "reserved_addresses", tf_value_copy(tf_get(nic, "addresses")));
    }
    return true;
}
