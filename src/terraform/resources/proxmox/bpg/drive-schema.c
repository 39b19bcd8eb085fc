/* The blocks of proxmox_virtual_environment_vm that stand for drives, cloud-init's included. */
#include "terraform/resources/proxmox/bpg/vm.h"
#include "terraform/resources/proxmox/vm/codecs.h"

#define CHOSEN (TF_OPTIONAL | TF_COMPUTED)
#define FORMATS "qcow2,raw,vmdk"

static const TfAttribute speed_attributes[] = {
    { "read", &tf_int, TF_OPTIONAL, PROPERTY("mbps_rd"), .doc = "In MB/s." },
    { "read_burstable", &tf_int, TF_OPTIONAL, PROPERTY("mbps_rd_max"), .doc = "In a burst." },
    { "write", &tf_int, TF_OPTIONAL, PROPERTY("mbps_wr"), .doc = "In MB/s." },
    { "write_burstable", &tf_int, TF_OPTIONAL, PROPERTY("mbps_wr_max"), .doc = "In a burst." },
    { "iops_read", &tf_int, TF_OPTIONAL, PROPERTY("iops_rd"), .doc = "Reads a second." },
    { "iops_read_burstable", &tf_int, TF_OPTIONAL, PROPERTY("iops_rd_max"), .doc = "In a burst." },
    { "iops_write", &tf_int, TF_OPTIONAL, PROPERTY("iops_wr"), .doc = "Writes a second." },
    { "iops_write_burstable", &tf_int, TF_OPTIONAL, PROPERTY("iops_wr_max"), .doc = "In a burst." },
    { 0 },
};

const TfAttribute bpg_disk_attributes[] = {
    { "interface", &tf_string, TF_REQUIRED, .validate = validate_slot,
      .doc = "The slot, such as `scsi0`." },
    { "datastore_id", &tf_string, TF_OPTIONAL, .default_text = "local-lvm", PROPERTY(DRIVE_STORAGE),
      .validate = validate_storage, .doc = "The storage. A change moves the disk." },
    { "size", &tf_int, CHOSEN, .min = 1, .max = 1 << 30,
      PROPERTY(DRIVE_SIZE, .initial = "8G", .codec = &codec_gibibytes),
      .doc = "In GiB; by default at least 8. A disk can grow, and cannot shrink." },
    { "file_format", &tf_string, CHOSEN, .one_of = FORMATS, PROPERTY(DRIVE_FORMAT),
      .doc = "By default the storage's." },
    { "path_in_datastore", &tf_string, CHOSEN, .equivalent = same_unless_given,
      PROPERTY(DRIVE_PATH), .doc = "The volume's name. Set it to attach one that exists." },
    { "import_from", &tf_string, TF_OPTIONAL, .validate = validate_volume,
      PROPERTY(DRIVE_IMPORT, .flags = STORED_NOT_READ),
      .doc = "An image of type `import` that a new disk starts from." },
    { "file_id", &tf_string, TF_OPTIONAL, .validate = validate_volume,
      PROPERTY(DRIVE_SSH_IMPORT, .flags = STORED_NOT_READ),
      .doc = "The same for an image of any type. It needs SSH to the node. A change on a "
             "disk that exists replaces the VM." },
    { "aio", &tf_string, TF_OPTIONAL, .default_text = "io_uring",
      .one_of = "io_uring,native,threads",
      PROPERTY("aio", .unset = "io_uring", .flags = STORED_EXPLICIT), .doc = "How QEMU does I/O." },
    { "backup", &tf_bool, TF_OPTIONAL, .default_text = "true",
      PROPERTY("backup", .unset = "1", .flags = STORED_EXPLICIT),
      .doc = "Whether backups include it." },
    { "cache", &tf_string, TF_OPTIONAL, .default_text = "none",
      .one_of = "directsync,none,unsafe,writeback,writethrough",
      PROPERTY("cache", .unset = "none", .flags = STORED_EXPLICIT), .doc = "The host's caching." },
    { "discard", &tf_string, TF_OPTIONAL, .default_text = "ignore", .one_of = "ignore,on",
      PROPERTY("discard", .unset = "ignore", .flags = STORED_EXPLICIT),
      .doc = "Whether the guest's trims reach the storage." },
    { "iothread", &tf_bool, TF_OPTIONAL, .default_text = "false",
      PROPERTY("iothread", .flags = STORED_EXPLICIT | STORED_NO_ATA),
      .doc = "A thread of its own; not for IDE or SATA." },
    { "queues", &tf_int, TF_OPTIONAL, .default_text = "0", PROPERTY("queues"),
      .doc = "SCSI queues." },
    { "replicate", &tf_bool, TF_OPTIONAL, .default_text = "true",
      PROPERTY("replicate", .unset = "1", .flags = STORED_EXPLICIT),
      .doc = "Whether replication jobs include it." },
    { "serial", &tf_string, TF_OPTIONAL, PROPERTY("serial"), .doc = "Its serial number." },
    { "ssd", &tf_bool, TF_OPTIONAL, .default_text = "false",
      PROPERTY("ssd", .flags = STORED_EXPLICIT | STORED_NO_VIRTIO),
      .doc = "Whether the guest sees an SSD; not for VirtIO." },
    { "speed", TF_BLOCK_LIST(speed_attributes), TF_OPTIONAL, .max_items = 1, GROUP(STORED_IMPLIED),
      .doc = "Limits; 0 is none." },
    { 0 },
};

const TfAttribute bpg_efi_attributes[] = {
    { "datastore_id", &tf_string, TF_OPTIONAL, .default_text = "local-lvm", PROPERTY(DRIVE_STORAGE),
      .doc = "The storage." },
    { "file_format", &tf_string, CHOSEN, .one_of = FORMATS,
      PROPERTY(DRIVE_FORMAT, .initial = "raw"), .doc = "By default raw." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = "2m", .one_of = "2m,4m",
      PROPERTY("efitype", .unset = "2m", .flags = STORED_EXPLICIT),
      .doc = "Secure Boot needs `4m`. A change replaces the VM." },
    { "pre_enrolled_keys", &tf_bool, TF_OPTIONAL, .default_text = "false",
      PROPERTY("pre-enrolled-keys", .flags = STORED_EXPLICIT),
      .doc = "Whether a new one has the usual Secure Boot keys. A change makes a new one." },
    { 0 },
};

const TfAttribute bpg_tpm_attributes[] = {
    { "datastore_id", &tf_string, TF_OPTIONAL, .default_text = "local-lvm", PROPERTY(DRIVE_STORAGE),
      .doc = "The storage." },
    { "version", &tf_string, TF_OPTIONAL, .default_text = "v2.0", .one_of = "v1.2,v2.0",
      PROPERTY("version", .unset = "v1.2", .flags = STORED_EXPLICIT),
      .doc = "A change replaces the VM." },
    { 0 },
};

const TfAttribute bpg_cdrom_attributes[] = {
    { "file_id", &tf_string, TF_OPTIONAL,
      .doc = "An ISO's volume, `none` for an empty drive, or by default `cdrom` for the node's." },
    { "interface", &tf_string, TF_OPTIONAL, .default_text = "ide3", .validate = validate_slot,
      .doc = "The slot." },
    { "enabled", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .deprecated = "Remove it. For an empty drive, set file_id to \"none\".",
      .doc = "The block alone makes the drive." },
    { 0 },
};

static const TfAttribute dns_attributes[] = {
    { "domain", &tf_string, TF_OPTIONAL, STORED("searchdomain"), .doc = "The search domain." },
    { "servers", &tf_string_list, TF_OPTIONAL, .validate = validate_word,
      STORED("nameserver", .codec = &codec_space_list), .doc = "The name servers' addresses." },
    { 0 },
};

static const TfAttribute ipv4_attributes[] = {
    { "address", &tf_string, TF_OPTIONAL, PROPERTY("ip"), .doc = "`ADDRESS/PREFIX` or `dhcp`." },
    { "gateway", &tf_string, TF_OPTIONAL, PROPERTY("gw"), .doc = "For a static address." },
    { 0 },
};

static const TfAttribute ipv6_attributes[] = {
    { "address", &tf_string, TF_OPTIONAL, PROPERTY("ip6"),
      .doc = "`ADDRESS/PREFIX`, `dhcp` or `auto`." },
    { "gateway", &tf_string, TF_OPTIONAL, PROPERTY("gw6"), .doc = "For a static address." },
    { 0 },
};

static const TfAttribute ip_config_attributes[] = {
    { "ipv4", TF_BLOCK_LIST(ipv4_attributes), TF_OPTIONAL, .max_items = 1, GROUP(STORED_IMPLIED),
      .doc = "Unless its `network_device` has rules, the NIC's IPv4 address is waited for." },
    { "ipv6", TF_BLOCK_LIST(ipv6_attributes), TF_OPTIONAL, .max_items = 1, GROUP(STORED_IMPLIED),
      .doc = "Its IPv6 address." },
    { 0 },
};

/* An imported state, or one that bpg/proxmox wrote, has asterisks for the password. */
static bool same_password(const TfValue *stored, const TfValue *other)
{
    return is_masked_password(stored);
}

static const TfAttribute user_attributes[] = {
    { "username", &tf_string, TF_OPTIONAL, STORED("ciuser"), .doc = "The user's name." },
    { "password", &tf_string, TF_OPTIONAL | TF_SENSITIVE, .equivalent = same_password,
      STORED("cipassword", .codec = &codec_password), .doc = "The user's password." },
    { "keys", &tf_string_list, TF_OPTIONAL, .equivalent = same_keys,
      STORED("sshkeys", .codec = &codec_key_list), .doc = "Public SSH keys." },
    { 0 },
};

#define SNIPPET_ROW(name, part) \
    { \
        name, &tf_string, CHOSEN | TF_REPLACES, \
            .validate = validate_volume, .equivalent = same_unless_given, \
            STORED("cicustom", part), \
            .doc = "A snippet in place of the " part " data that Proxmox would generate." \
    }

const TfAttribute bpg_initialization_attributes[] = {
    { "datastore_id", &tf_string, TF_OPTIONAL, .default_text = "local-lvm",
      .doc = "The storage of the cloud-init drive." },
    { "interface", &tf_string, TF_OPTIONAL, .validate = validate_slot,
      .doc = "Its slot; by default the one that it is in, else `ide2`." },
    { "file_format", &tf_string, CHOSEN, .one_of = FORMATS, .doc = "By default the storage's." },
    { "type", &tf_string, CHOSEN | TF_REPLACES, .one_of = "configdrive2,nocloud,opennebula",
      STORED("citype"), .doc = "The drive's layout." },
    { "upgrade", &tf_bool, CHOSEN, STORED("ciupgrade", .unset = "1", .flags = STORED_EXPLICIT),
      .doc = "Whether packages are upgraded at the first boot." },
    SNIPPET_ROW("user_data_file_id", "user"),
    SNIPPET_ROW("vendor_data_file_id", "vendor"),
    SNIPPET_ROW("network_data_file_id", "network"),
    SNIPPET_ROW("meta_data_file_id", "meta"),
    { "dns", TF_BLOCK_LIST(dns_attributes), TF_OPTIONAL, .max_items = 1, GROUP(0),
      .doc = "By default the node's settings." },
    { "ip_config", TF_BLOCK_LIST(ip_config_attributes), TF_OPTIONAL, .max_items = 32,
      STORED("ipconfig", .flags = STORED_NUMBERED | STORED_SPARSE),
      .doc = "The n-th block is for the n-th `network_device`." },
    { "user_account", TF_BLOCK_LIST(user_attributes), TF_OPTIONAL, .max_items = 1, GROUP(0),
      .doc = "The first user." },
    { 0 },
};
