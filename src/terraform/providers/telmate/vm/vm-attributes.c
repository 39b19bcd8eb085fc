/* Converts the attributes of proxmox_vm_qemu. Most follow from their rows, through mapping.h, and
 * the code here is for the others. Many of those have an old and a new spelling in Telmate's
 * schema, such as `onboot` and `start_at_node_boot`. A refresh fills in the one that the state
 * uses. */
#include "terraform/providers/telmate/vm/vm-attributes.h"

#include "hypervisors/proxmox/api/property.h"
#include "terraform/providers/telmate/api-context.h"
#include "terraform/providers/telmate/vm/codecs.h"
#include "terraform/providers/telmate/vm/drive-blocks.h"
#include "terraform/providers/telmate/vm/vm-schema.h"

#include <string.h>

enum {
    FIRST_RELEASE_WITH_CIUPGRADE = 8,
};

/* Each row has a deprecated top-level attribute, and its name inside the `cpu` block. */
static const char *const old_cpu_names[][2] = {
    { "cores", "cores" }, { "sockets", "sockets" }, { "cpu_type", "type" },
    { "numa", "numa" },   { "vcpus", "vcores" },
};

static bool uses_old_cpu(const TfValue *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        if (!tf_is_empty(value, old_cpu_names[i][0]))
            return tf_count(value, "cpu") == 0;
    }
    return false;
}

/* The missing `cpu` block has put its defaults in the patch, and the deprecated attributes replace
 * them. */
static void describe_old_cpu(const Conversion *conversion, const TfValue *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        TfAttribute rows[2] = { *tf_attribute_find(telmate_cpu_attributes, old_cpu_names[i][1]) };

        rows[0].name = old_cpu_names[i][0];
        if (!tf_is_empty(value, rows[0].name))
            mapping_to_patch(conversion, rows, value, NULL, NULL);
    }
}

static void describe_old_startup(const Conversion *conversion, const char *text)
{
    g_autoptr(StringMap) options = string_map_new();

    string_map_set(options, "startup", text);

    g_autoptr(StringMap) properties = option_properties(options, "startup");

    FOR_EACH_NODE(node, properties)
    patch_set(conversion->patch, "startup", g_tree_node_key(node), g_tree_node_value(node),
              "startup");
}

static void describe_power(const Conversion *conversion, const TfValue *value)
{
    const char *attribute = tf_get_nonempty(value, "power_state") ? "power_state" : "vm_state";
    const bool held_down =
        g_strv_contains(PARAMETERS("stopped", "disabled"), tf_get_string(value, "hastate") ?: "");
    const char *power = tf_get_nonempty(value, attribute) ?: held_down ? "stopped" : "running";

    if (!g_str_equal(power, "started"))
        patch_set(conversion->patch, OPTION_RUNNING, WHOLE,
                  g_str_equal(power, "running") ? "1" : "0", attribute);
}

static void describe_usb_hosts(const Conversion *conversion, const TfValue *value)
{
    for (size_t i = 0; i < tf_count(value, "usb"); i++) {
        const TfValue *usb = tf_item(value, "usb", i);
        const char *host = tf_get_nonempty(usb, "device_id") ?: tf_get_nonempty(usb, "port_id") ?: tf_get_nonempty(usb, "host");
        g_autofree char *option = g_strdup_printf("usb%" G_GINT64_FORMAT, tf_get_int(usb, "id"));

        if (tf_is_known(usb, "id")) {
            mapping_set(conversion, option, "host", tf_get_nonempty(usb, "mapping_id") ? NULL : host ?: "spice",
                       tf_path(conversion->call, "usb.%zu", i));
        }
    }
}

bool vm_boot_is_old_form(const TfValue *value)
{
    const char *boot = tf_get_nonempty(value, "boot");

    return boot && !strstr(boot, "order=");
}

static void describe_special(const Conversion *conversion, const TfValue *value)
{
    Cluster *cluster = conversion->call->provider;
    const int release = cluster ? g_atomic_int_get(&cluster->release) : 0;
    const bool old_onboot = tf_get_bool(value, "onboot");
    ConfigPatch *patch = conversion->patch;

    drive_blocks_to_patch(conversion, value);
    describe_usb_hosts(conversion, value);
    describe_power(conversion, value);
    if (uses_old_cpu(value))
        describe_old_cpu(conversion, value);
    if (tf_count(value, "startup_shutdown") == 0)
        describe_old_startup(conversion, tf_get_nonempty(value, "startup"));
    if (tf_get_nonempty(value, "desc")) {
        g_autofree char *text = codec_description.encode(tf_get(value, "desc"));

        patch_set(patch, "description", WHOLE, text, "desc");
    }
    if (vm_boot_is_old_form(value) && tf_get_nonempty(value, "bootdisk"))
        patch_set(patch, "bootdisk", WHOLE, tf_get_string(value, "bootdisk"), "bootdisk");
    if (!release || release >= FIRST_RELEASE_WITH_CIUPGRADE)
        patch_set(patch, "ciupgrade", WHOLE, tf_get_bool(value, "ciupgrade") ? "1" : "0",
                  "ciupgrade");
    patch_set(patch, "onboot", WHOLE,
              old_onboot || tf_get_bool(value, "start_at_node_boot") ? "1" : NULL,
              old_onboot ? "onboot" : "start_at_node_boot");
}

ConfigPatch *vm_attributes_to_patch(TfCall *call, const TfValue *value)
{
    const Conversion conversion = { call, .patch = patch_new() };

    mapping_to_patch(&conversion, call->resource->attributes, value, NULL, NULL);
    describe_special(&conversion, value);
    return conversion.patch;
}

static void read_cpu(const Conversion *conversion, TfValue *state)
{
    if (!uses_old_cpu(state)) {
        mapping_read_group(conversion,
                           tf_attribute_find(conversion->call->resource->attributes, "cpu"), state);
        return;
    }

    g_autoptr(TfValue) cpu = tf_value_new_object();

    mapping_read(conversion, telmate_cpu_attributes, cpu, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        const TfAttribute *row = tf_attribute_find(telmate_cpu_attributes, old_cpu_names[i][1]);
        const TfValue *actual = tf_get(cpu, row->name);

        if (!tf_is_empty(state, old_cpu_names[i][0]) || !mapping_is_default(row, actual))
            tf_set(state, old_cpu_names[i][0], tf_value_copy(actual));
    }
}

static void read_startup(const Conversion *conversion, TfValue *state)
{
    const TfAttribute *rows = conversion->call->resource->attributes;

    if (tf_get_nonempty(state, "startup"))
        tf_set_string(state, "startup", string_map_get(conversion->options, "startup") ?: "");
    else
        mapping_read_group(conversion, tf_attribute_find(rows, "startup_shutdown"), state);
}

static void read_power(const Conversion *conversion, TfValue *state)
{
    const bool running =
        proxmox_boolean(string_map_get(conversion->options, OPTION_RUNNING), false);
    const char *power = running ? "running" : "stopped";
    const char *old = tf_get_nonempty(state, "vm_state");

    if (tf_get_nonempty(state, "power_state") || (!old && !running))
        tf_set_string(state, "power_state", power);
    else if (old && !g_str_equal(old, "started"))
        tf_set_string(state, "vm_state", power);
}

static void read_usb_hosts(const Conversion *conversion, TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, "usb"); i++) {
        TfValue *usb = tf_edit_item(state, "usb", i);
        g_autofree char *option = g_strdup_printf("usb%" G_GINT64_FORMAT, tf_get_int(usb, "id"));
        g_autofree char *host = option_get(conversion->options, option, "host");
        const bool named = host && !g_str_equal(host, "spice");
        const char *attribute = tf_get_nonempty(usb, "host") ? "host"
                                : named && strchr(host, ':') ? "device_id"
                                                             : "port_id";

        tf_set_string(usb, "device_id", "");
        tf_set_string(usb, "port_id", "");
        tf_set_string(usb, attribute, named ? host : "");
    }
}

void vm_attributes_read(TfCall *call, const StringMap *options)
{
    const Conversion *conversion = &(Conversion){ call, .options = options };
    TfValue *state = call->state;

    mapping_read(conversion, call->resource->attributes, state, NULL);
    drive_blocks_read(conversion, state);
    read_usb_hosts(conversion, state);
    read_power(conversion, state);
    read_cpu(conversion, state);
    read_startup(conversion, state);
    tf_set_string(state, tf_get_nonempty(state, "desc") ? "desc" : "description",
                  string_map_get(options, "description") ?: "");
    tf_set_bool(state, tf_get_bool(state, "onboot") ? "onboot" : "start_at_node_boot",
                proxmox_boolean(string_map_get(options, "onboot"), false));
    if (vm_boot_is_old_form(state) || !tf_get_string(state, "bootdisk"))
        tf_set_string(state, "bootdisk", string_map_get(options, "bootdisk") ?: "");
    if (string_map_get(options, "ciupgrade"))
        tf_set_bool(state, "ciupgrade",
                    proxmox_boolean(string_map_get(options, "ciupgrade"), true));
}
