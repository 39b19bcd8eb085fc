/* Builds the schemas of the `disk` and `disks` blocks from the same rows. */
#include "terraform/providers/telmate/vm/drive-schema.h"

#include "terraform/providers/telmate/vm/codecs.h"

#define LIMIT_ROW(name, type, property, text) \
    { \
        name, type, TF_OPTIONAL, .default_text = "0", PROPERTY(property), .doc = (text) \
    }

const TfAttribute telmate_disk_options[] = {
    { "asyncio", &tf_string, TF_OPTIONAL, PROPERTY("aio"),
      .doc = "`io_uring`, `native` or `threads`." },
    { "backup", &tf_bool, TF_OPTIONAL, .default_text = "true", PROPERTY("backup", .unset = "1"),
      .doc = "Whether backups include it." },
    { "cache", &tf_string, TF_OPTIONAL, PROPERTY("cache"), .doc = "Such as `writeback`." },
    { "discard", &tf_bool, TF_OPTIONAL,
      PROPERTY("discard", .unset = "ignore", .codec = &codec_discard),
      .doc = "Whether the guest's trims reach the storage." },
    { "emulatessd", &tf_bool, TF_OPTIONAL, PROPERTY("ssd", .flags = MAPPING_NO_VIRTIO),
      .doc = "Whether the guest sees an SSD; not for VirtIO." },
    { "iothread", &tf_bool, TF_OPTIONAL, PROPERTY("iothread", .flags = MAPPING_NO_ATA),
      .doc = "A thread of its own; not for IDE or SATA." },
    { "readonly", &tf_bool, TF_OPTIONAL, PROPERTY("ro", .flags = MAPPING_NO_ATA),
      .doc = "Not for IDE or SATA." },
    { "replicate", &tf_bool, TF_OPTIONAL, PROPERTY("replicate", .unset = "1"),
      .doc = "Whether replication jobs include it." },
    { "serial", &tf_string, TF_OPTIONAL, PROPERTY("serial"), .doc = "Its serial number." },
    { "wwn", &tf_string, TF_OPTIONAL, PROPERTY("wwn"), .doc = "Its world-wide name." },
    LIMIT_ROW("iops_r_concurrent", &tf_int, "iops_rd", "Reads a second."),
    LIMIT_ROW("iops_r_burst", &tf_int, "iops_rd_max", "The same in a burst."),
    LIMIT_ROW("iops_r_burst_length", &tf_int, "iops_rd_max_length", "A burst's seconds."),
    LIMIT_ROW("iops_wr_concurrent", &tf_int, "iops_wr", "Writes a second."),
    LIMIT_ROW("iops_wr_burst", &tf_int, "iops_wr_max", "The same in a burst."),
    LIMIT_ROW("iops_wr_burst_length", &tf_int, "iops_wr_max_length", "A burst's seconds."),
    LIMIT_ROW("mbps_r_concurrent", &tf_number, "mbps_rd", "MB read a second."),
    LIMIT_ROW("mbps_r_burst", &tf_number, "mbps_rd_max", "The same in a burst."),
    LIMIT_ROW("mbps_wr_concurrent", &tf_number, "mbps_wr", "MB written a second."),
    LIMIT_ROW("mbps_wr_burst", &tf_number, "mbps_wr_max", "The same in a burst."),
    { 0 },
};

static bool same_format(const TfValue *prior, const TfValue *other)
{
    return g_str_equal(tf_get_nonempty(prior, NULL) ?: "raw",
                       tf_get_nonempty(other, NULL) ?: "raw");
}

#define SIZE_ROW(flags) \
    { \
        "size", &tf_string, flags, \
            .validate = codec_validate_size, .equivalent = codec_same_size, \
            PROPERTY(DRIVE_SIZE, .codec = &codec_size), \
            .doc = "Such as `32G`; a bare number is GiB. A disk can grow, and cannot shrink." \
    }
#define STORAGE_ROW(flags) \
    { \
        "storage", &tf_string, flags, PROPERTY(DRIVE_STORAGE), .doc = "A change moves the disk." \
    }
#define FORMAT_ROW(fallback) \
    { \
        "format", &tf_string, TF_OPTIONAL, \
            .default_text = (fallback), .equivalent = same_format, \
            PROPERTY(DRIVE_FORMAT, .unset = "raw", .flags = MAPPING_EXPLICIT), \
            .doc = "`raw` unless set; or `qcow2`, `vmdk`. A change converts the disk." \
    }
#define NUMBER_ROWS \
    { "id", &tf_int, TF_COMPUTED, .doc = "The number in the volume's name." }, \
    { \
        "linked_disk_id", &tf_int, TF_COMPUTED, .doc = "That of a linked clone's base, or -1." \
    }

const TfAttribute telmate_volume_attributes[] = {
    SIZE_ROW(TF_REQUIRED), STORAGE_ROW(TF_REQUIRED), FORMAT_ROW("raw"), NUMBER_ROWS, { 0 },
};

static const TfAttribute passthrough_attributes[] = {
    { "file", &tf_string, TF_REQUIRED, .doc = "The node's device." },
    { "size", &tf_string, TF_COMPUTED, .doc = "Its size." },
    { 0 },
};

static const TfAttribute cdrom_attributes[] = {
    { "iso", &tf_string, TF_OPTIONAL, .conflicts = "passthrough", .validate = codec_validate_volume,
      .doc = "An ISO's volume; by default the drive is empty." },
    { "passthrough", &tf_bool, TF_OPTIONAL, .doc = "The node's own drive." },
    { 0 },
};

static const TfAttribute cloud_init_attributes[] = {
    { "storage", &tf_string, TF_REQUIRED, .doc = "The storage." },
    { 0 },
};

static const TfAttribute listed_disk_attributes[] = {
    { "slot", &tf_string, TF_REQUIRED, .validate = codec_validate_slot, .doc = "Such as `scsi0`." },
    { "type", &tf_string, TF_OPTIONAL, .default_text = KIND_DISK,
      .one_of = "cdrom,cloudinit,disk,ignore", .doc = "`ignore` leaves the slot as it is." },
    SIZE_ROW(TF_OPTIONAL | TF_COMPUTED),
    STORAGE_ROW(TF_OPTIONAL),
    FORMAT_ROW(NULL),
    { "iso", &tf_string, TF_OPTIONAL, .validate = codec_validate_volume,
      .doc = "A CD-ROM's volume." },
    { "passthrough", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "The node's own CD-ROM drive, or its `disk_file`." },
    { "disk_file", &tf_string, TF_OPTIONAL, .doc = "The node's device." },
    NUMBER_ROWS,
    { 0 },
};

/* Keeps generated memory reachable for as long as the process lives, so that leak checkers accept
 * it. */
static void *keep(void *memory)
{
    static GSList *kept;

    kept = g_slist_prepend(kept, memory);
    return memory;
}

static GArray *rows_new(void)
{
    return g_array_new(TRUE, TRUE, sizeof(TfAttribute));
}

static const TfType *blocks_of(const TfAttribute *rows)
{
    const TfType type = { TF_TYPE_BLOCK_LIST, .attributes = rows };

    return keep(g_memdup2(&type, sizeof(type)));
}

static const TfAttribute *rows_finish(GArray *rows)
{
    return keep(g_array_free(rows, FALSE));
}

static void add_block(GArray *rows, const char *name, const TfType *type, const char *doc)
{
    const TfAttribute row = { name, type, TF_OPTIONAL, .max_items = 1, .doc = doc };

    g_array_append_val(rows, row);
}

/* Gives a block type with the rows in own, and the disk options that the slot's bus has. If slot is
 * NULL, it has all the options. */
static const TfType *disk_type(const TfAttribute *own, const char *slot)
{
    GArray *rows = rows_new();

    for (const TfAttribute *row = own; row->name; row++)
        g_array_append_vals(rows, row, 1);
    for (const TfAttribute *row = telmate_disk_options; row->name; row++) {
        if (mapping_applies(row->data, slot))
            g_array_append_vals(rows, row, 1);
    }
    return blocks_of(rows_finish(rows));
}

const TfType *telmate_disk_type(void)
{
    return disk_type(listed_disk_attributes, NULL);
}

const TfType *telmate_slots_type(const char *prefix, int count, const TfAttribute *rows,
                                 const char *doc)
{
    const TfType *slot = blocks_of(rows);
    GArray *slots = rows_new();

    for (int i = 0; i < count; i++)
        add_block(slots, keep(g_strdup_printf("%s%d", prefix, i)), slot, doc);
    return blocks_of(rows_finish(slots));
}

static const TfType *bus_type(const DriveBus *bus)
{
    static const TfAttribute ignore = { "ignore", &tf_bool, TF_OPTIONAL,
                                        .doc = "Leaves the slot as it is." };
    g_autofree char *first = g_strconcat(bus->name, "0", NULL);
    GArray *rows = rows_new();

    g_array_append_val(rows, ignore);
    add_block(rows, "disk", disk_type(telmate_volume_attributes, first), "A disk on a storage.");
    add_block(rows, "passthrough", disk_type(passthrough_attributes, first), "A disk of the node.");
    add_block(rows, "cdrom", blocks_of(cdrom_attributes), "A CD-ROM drive.");
    if (!g_str_equal(bus->name, "virtio"))
        add_block(rows, "cloudinit", blocks_of(cloud_init_attributes), "The cloud-init drive.");
    return telmate_slots_type(bus->name, bus->slots, rows_finish(rows), "One drive.");
}

const TfType *telmate_disks_type(void)
{
    GArray *rows = rows_new();

    for (const DriveBus *bus = drive_buses; bus->name; bus++)
        add_block(rows, bus->name, bus_type(bus), "The slots of this bus.");
    return blocks_of(rows_finish(rows));
}
