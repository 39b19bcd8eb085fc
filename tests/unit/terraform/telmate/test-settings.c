/* How our provider for Telmate's schema reads sizes and drives, and what it sends in an update. */
#include "terraform/providers/telmate/vm/patch-parameters.h"

enum {
    SEED = 6,
    ROUNDS = 2000,
};

static void test_sizes(void)
{
    static const char *const not_sizes[] = {
        "", "G", "-1G", "1g", "1GB", "1e3", "1G\n", " 1G", "0x10", "99999999999T",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

    g_assert_cmpint(size_parse("1.5G", 1), ==, GIB + GIB / 2);
    g_assert_cmpint(size_parse("32", GIB), ==, 32 * GIB);
    for (size_t i = 0; i < G_N_ELEMENTS(not_sizes); i++)
        g_assert_cmpint(size_parse(not_sizes[i], 1), ==, -1);

    for (int round = 0; round < ROUNDS; round++) {
        const int64_t bytes = (int64_t)g_rand_int_range(random, 0, 5000)
                              << g_rand_int_range(random, 0, 41);
        g_autofree char *text = size_print(bytes);

        g_assert_cmpint(size_parse(text, 1), ==, bytes);
    }
}

typedef struct {
    const char *name;
    const char *text;
    const char *kind, *storage, *format;
} DriveCase;

static const DriveCase drive_cases[] = {
    { "/drive/block", "lvm:vm-1-disk-0,size=4G", KIND_DISK, "lvm", "raw" },
    { "/drive/named", "size=4G,file=nfs:1/vm-1-disk-0.qcow2", KIND_DISK, "nfs", "qcow2" },
    { "/drive/device-with-colon", "/dev/disk/by-path/pci-0:1", KIND_DISK, "", "raw" },
    { "/drive/empty", "none,media=cdrom", KIND_CDROM, "", "raw" },
    { "/drive/iso-named-cloudinit", "local:iso/cloudinit.iso,media=cdrom", KIND_CDROM, "local",
      "raw" },
    { "/drive/cloud-init", "nfs:1/vm-1-cloudinit.qcow2,media=cdrom", KIND_CLOUD_INIT, "nfs",
      "qcow2" },
    { "/drive/no-volume", ",,size=1G", KIND_DISK, "", "raw" },
};

static void test_drive(const void *data)
{
    const DriveCase *row = data;
    g_autoptr(StringMap) options = string_map_new();

    string_map_set(options, "scsi0", row->text);

    g_autoptr(StringMap) drive = option_properties(options, "scsi0");

    g_assert_cmpstr(string_map_get(drive, DRIVE_KIND), ==, row->kind);
    g_assert_cmpstr(string_map_get(drive, DRIVE_STORAGE), ==, row->storage);
    g_assert_cmpstr(string_map_get(drive, DRIVE_FORMAT), ==, row->format);
}

static const char *const managed[][2] = {
    { "cores", WHOLE },   { "name", WHOLE },  { "agent", "enabled" }, { "agent", "type" },
    { "cpu", "cputype" }, { "cpu", "flags" }, { "startup", "order" }, { "startup", "up" },
};

static ConfigPatch *random_patch(GRand *random)
{
    static const char *const texts[] = { NULL, "1", "2", "a=b" };
    ConfigPatch *patch = patch_new();

    for (size_t i = 0; i < G_N_ELEMENTS(managed); i++) {
        if (g_rand_int_range(random, 0, 4) > 0) {
            patch_set(patch, managed[i][0], managed[i][1],
                      texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))], "somewhere");
        }
    }
    return patch;
}

/* Does to options what Proxmox would do with the request, and gives its number of parameters. */
static unsigned send_changes(const ConfigPatch *before, const ConfigPatch *after,
                             StringMap *options)
{
    g_autoptr(ConfigPatch) changes = patch_diff(before, after);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    bool allocates;

    patch_to_parameters(after, changes, options, false, parameters, &allocates);
    for (unsigned i = 0; i < parameters->len; i += 2) {
        g_auto(GStrv) deleted = g_strsplit(parameters->pdata[i + 1], ",", -1);

        if (!g_str_equal(parameters->pdata[i], "delete")) {
            string_map_set(options, parameters->pdata[i], parameters->pdata[i + 1]);
            continue;
        }
        for (char **name = deleted; *name; name++)
            string_map_set(options, *name, NULL);
    }
    return parameters->len / 2;
}

static void test_updates_reach_the_goal_and_spare_the_rest(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(StringMap) options = string_map_new();
    g_autoptr(ConfigPatch) before = NULL;

    string_map_set(options, "agent", "freeze-fs=0");
    string_map_set(options, "watchdog", "model=ib700");
    for (int round = 0; round < ROUNDS; round++) {
        ConfigPatch *after = random_patch(random);

        send_changes(before, after, options);
        for (size_t i = 0; i < G_N_ELEMENTS(managed); i++) {
            g_autofree char *actual = option_get(options, managed[i][0], managed[i][1]);

            g_assert_cmpstr(actual, ==,
                            patch_text(patch_option(after, managed[i][0]), managed[i][1]));
        }
        /* A failed apply leaves the old state, so the update is made again. It sends nothing. */
        g_assert_cmpuint(send_changes(before, after, options), ==, 0);
        g_clear_pointer(&before, patch_free);
        before = after;
    }

    g_autofree char *foreign = option_get(options, "agent", "freeze-fs");

    g_assert_cmpstr(foreign, ==, "0");
    g_assert_cmpstr(string_map_get(options, "watchdog"), ==, "model=ib700");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sizes", test_sizes);
    for (size_t i = 0; i < G_N_ELEMENTS(drive_cases); i++)
        g_test_add_data_func(drive_cases[i].name, &drive_cases[i], test_drive);
    g_test_add_func("/updates", test_updates_reach_the_goal_and_spare_the_rest);
    return g_test_run();
}
