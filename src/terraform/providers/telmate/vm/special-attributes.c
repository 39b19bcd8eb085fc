/* What proxmox_vm_qemu means beyond its table. Most of that is settings with an old and a new
 * spelling, of which a refresh fills in the one that the state uses. */
#include "terraform/providers/telmate/vm/vm-qemu.h"
#include "terraform/providers/telmate/vm/codecs.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

enum {
    SHUTDOWN_SECONDS = 180,
    FIRST_RELEASE_WITH_CIUPGRADE = 8,
};

/* The attributes that came before the cpu block, and their names in it. */
static const char *const old_cpu_names[][2] = {
    { "cores", "cores" }, { "sockets", "sockets" }, { "cpu_type", "type" },
    { "numa", "numa" },   { "vcpus", "vcores" },
};

static TimeLimit limit(const TfValue *value, const char *attribute)
{
    const char *text =
        tf_get_nonempty(value, attribute) ?: tf_get_nonempty(value, "timeouts.default") ?: "20m";
    uint64_t milliseconds = 0;

    guestip_parse_time(text, &milliseconds, NULL);
    return (TimeLimit){ (int64_t)((milliseconds + 999) / 1000), attribute };
}

static bool allows_node(const TfValue *value, const char *node)
{
    g_auto(GStrv) nodes = tf_get_strv(value, "target_nodes");

    return node && g_strv_contains((const char *const *)nodes, node);
}

static const char *choose_node(const TfValue *value, const char *current_node)
{
    const int count = (int)tf_count(value, "target_nodes");

    if (count == 0)
        return tf_get_nonempty(value, "target_node");
    if (allows_node(value, current_node))
        return NULL;
    return tf_get_string(tf_item(value, "target_nodes", g_random_int_range(0, count)), NULL);
}

static Policy policy(const TfValue *value, const char *current_node)
{
    const char *source = tf_get_nonempty(value, "clone");

    return (Policy){
        .id = MAX(tf_get_int(value, "vmid"), 0),
        .id_path = "vmid",
        .node = choose_node(value, current_node),
        .node_path = tf_count(value, "target_nodes") ? "target_nodes" : "target_node",
        .source = { .id = tf_get_int(value, "clone_id"),
                    .name = source,
                    .path = source ? "clone" : "clone_id",
                    .full = tf_get_bool(value, "full_clone") },
        .adopts = tf_get_bool(value, "force_create"),
        .may_restart = tf_get_bool(value, "automatic_reboot"),
        .restart_path = "automatic_reboot",
        .create = limit(value, "timeouts.create"),
        .read = limit(value, "timeouts.read"),
        .update = limit(value, "timeouts.update"),
        .delete = limit(value, "timeouts.delete"),
        .shutdown = { .seconds = SHUTDOWN_SECONDS },
        .restart = { .seconds = SHUTDOWN_SECONDS },
    };
}

static int64_t id(const TfValue *state)
{
    const char *slash = strrchr(tf_get_string(state, "id") ?: "", '/');

    return slash ? vm_id_parse(slash + 1) : 0;
}

static void set_identity(TfValue *state, const Guest *guest)
{
    g_autofree char *text = g_strdup_printf("%s/qemu/%" G_GINT64_FORMAT, guest->node, guest->id);

    tf_set_string(state, "id", text);
    tf_set_int(state, "vmid", guest->id);
    tf_set_string(state, "current_node", guest->node);
    if (tf_count(state, "target_nodes") == 0)
        tf_set_string(state, "target_node", guest->node);
    else if (!allows_node(state, guest->node))
        tf_set_strv(state, "target_nodes", PARAMETERS(guest->node));
}

static bool uses_old_cpu(const TfValue *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        if (!tf_is_empty(value, old_cpu_names[i][0]))
            return tf_count(value, "cpu") == 0;
    }
    return false;
}

/* This overrides what the absent cpu block implies. */
static void describe_old_cpu(const Mapping *mapping, const TfValue *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        TfAttribute rows[2] = { *tf_attribute_find(telmate_cpu_attributes, old_cpu_names[i][1]) };

        rows[0].name = old_cpu_names[i][0];
        if (!tf_is_empty(value, rows[0].name))
            stored_describe(mapping, rows, value, NULL, NULL);
    }
}

static void describe_old_startup(const Mapping *mapping, const char *text)
{
    g_autoptr(Texts) options = texts_new();

    texts_set(options, "startup", text);

    g_autoptr(Texts) properties = option_properties(options, "startup");

    FOR_EACH_NODE(node, properties)
    spec_set(mapping->spec, "startup", g_tree_node_key(node), g_tree_node_value(node), "startup");
}

static void describe_power(const Mapping *mapping, const TfValue *value)
{
    const char *attribute = tf_get_nonempty(value, "power_state") ? "power_state" : "vm_state";
    const bool held_down =
        g_strv_contains(PARAMETERS("stopped", "disabled"), tf_get_string(value, "hastate") ?: "");
    const char *power = tf_get_nonempty(value, attribute) ?: held_down ? "stopped" : "running";

    if (!g_str_equal(power, "started"))
        spec_set(mapping->spec, OPTION_RUNNING, WHOLE, g_str_equal(power, "running") ? "1" : "0",
                 attribute);
}

static void describe_usb_hosts(const Mapping *mapping, const TfValue *value)
{
    for (size_t i = 0; i < tf_count(value, "usb"); i++) {
        const TfValue *usb = tf_item(value, "usb", i);
        const char *host = tf_get_nonempty(usb, "device_id") ?: tf_get_nonempty(usb, "port_id") ?: tf_get_nonempty(usb, "host");
        g_autofree char *option = g_strdup_printf("usb%" G_GINT64_FORMAT, tf_get_int(usb, "id"));

        if (tf_is_known(usb, "id")) {
            stored_set(mapping, option, "host", tf_get_nonempty(usb, "mapping_id") ? NULL : host ?: "spice",
                       tf_path(mapping->call, "usb.%zu", i));
        }
    }
}

bool telmate_boot_is_old_form(const TfValue *value)
{
    const char *boot = tf_get_nonempty(value, "boot");

    return boot && !strstr(boot, "order=");
}

static void describe(const Mapping *mapping, const TfValue *value)
{
    Cluster *cluster = mapping->call->provider;
    const int release = cluster ? g_atomic_int_get(&cluster->release) : 0;
    const bool old_onboot = tf_get_bool(value, "onboot");
    Spec *spec = mapping->spec;

    telmate_describe_drives(mapping, value);
    describe_usb_hosts(mapping, value);
    describe_power(mapping, value);
    if (uses_old_cpu(value))
        describe_old_cpu(mapping, value);
    if (tf_count(value, "startup_shutdown") == 0)
        describe_old_startup(mapping, tf_get_nonempty(value, "startup"));
    if (tf_get_nonempty(value, "desc")) {
        g_autofree char *text = codec_description.encode(tf_get(value, "desc"));

        spec_set(spec, "description", WHOLE, text, "desc");
    }
    if (telmate_boot_is_old_form(value) && tf_get_nonempty(value, "bootdisk"))
        spec_set(spec, "bootdisk", WHOLE, tf_get_string(value, "bootdisk"), "bootdisk");
    if (!release || release >= FIRST_RELEASE_WITH_CIUPGRADE)
        spec_set(spec, "ciupgrade", WHOLE, tf_get_bool(value, "ciupgrade") ? "1" : "0",
                 "ciupgrade");
    spec_set(spec, "onboot", WHOLE,
             old_onboot || tf_get_bool(value, "start_at_node_boot") ? "1" : NULL,
             old_onboot ? "onboot" : "start_at_node_boot");
}

static void read_cpu(const Mapping *mapping, TfValue *state)
{
    if (!uses_old_cpu(state)) {
        stored_read_group(mapping, tf_attribute_find(mapping->call->resource->attributes, "cpu"),
                          state, NULL);
        return;
    }

    g_autoptr(TfValue) cpu = tf_value_new_object();

    stored_read(mapping, telmate_cpu_attributes, cpu, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(old_cpu_names); i++) {
        const TfAttribute *row = tf_attribute_find(telmate_cpu_attributes, old_cpu_names[i][1]);
        const TfValue *actual = tf_get(cpu, row->name);

        if (!tf_is_empty(state, old_cpu_names[i][0]) || !stored_is_default(row, actual))
            tf_set(state, old_cpu_names[i][0], tf_value_copy(actual));
    }
}

static void read_startup(const Mapping *mapping, TfValue *state)
{
    const TfAttribute *rows = mapping->call->resource->attributes;

    if (tf_get_nonempty(state, "startup"))
        tf_set_string(state, "startup", texts_get(mapping->options, "startup") ?: "");
    else
        stored_read_group(mapping, tf_attribute_find(rows, "startup_shutdown"), state, NULL);
}

static void read_power(const Mapping *mapping, TfValue *state)
{
    const bool running = proxmox_boolean(texts_get(mapping->options, OPTION_RUNNING), false);
    const char *power = running ? "running" : "stopped";
    const char *old = tf_get_nonempty(state, "vm_state");

    if (tf_get_nonempty(state, "power_state") || (!old && !running))
        tf_set_string(state, "power_state", power);
    else if (old && !g_str_equal(old, "started"))
        tf_set_string(state, "vm_state", power);
}

static void read_usb_hosts(const Mapping *mapping, TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, "usb"); i++) {
        TfValue *usb = tf_edit_item(state, "usb", i);
        g_autofree char *option = g_strdup_printf("usb%" G_GINT64_FORMAT, tf_get_int(usb, "id"));
        g_autofree char *host = option_get(mapping->options, option, "host");
        const bool named = host && !g_str_equal(host, "spice");
        const char *attribute = tf_get_nonempty(usb, "host") ? "host"
                                : named && strchr(host, ':') ? "device_id"
                                                             : "port_id";

        tf_set_string(usb, "device_id", "");
        tf_set_string(usb, "port_id", "");
        tf_set_string(usb, attribute, named ? host : "");
    }
}

static void read_state(const Mapping *mapping, TfValue *state)
{
    const Texts *options = mapping->options;

    telmate_read_drives(mapping, state);
    read_usb_hosts(mapping, state);
    read_power(mapping, state);
    read_cpu(mapping, state);
    read_startup(mapping, state);
    tf_set_string(state, tf_get_nonempty(state, "desc") ? "desc" : "description",
                  texts_get(options, "description") ?: "");
    tf_set_bool(state, tf_get_bool(state, "onboot") ? "onboot" : "start_at_node_boot",
                proxmox_boolean(texts_get(options, "onboot"), false));
    if (telmate_boot_is_old_form(state) || !tf_get_string(state, "bootdisk"))
        tf_set_string(state, "bootdisk", texts_get(options, "bootdisk") ?: "");
    if (texts_get(options, "ciupgrade"))
        tf_set_bool(state, "ciupgrade", proxmox_boolean(texts_get(options, "ciupgrade"), true));
}

const Dialect telmate_dialect = { policy, id, set_identity, describe, read_state };
