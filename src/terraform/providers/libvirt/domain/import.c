/* libvirt adds a screen, a graphics card and a boot device by itself. An import makes no block for
 * one of these if it is just libvirt's default. */
#include "terraform/providers/libvirt/domain/import.h"

#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/xml-path.h"

static void set_or(TfValue *block, const char *name, const char *text, const char *fallback)
{
    tf_set_string(block, name, text ? text : fallback);
}

static void import_consoles(TfValue *state, const xmlNode *devices)
{
    XML_FOR_EACH (node, devices, "console") {
        TfValue *block = tf_append(state, "console", tf_value_new_object());

        set_or(block, "type", xml_attribute(node, "type"), "pty");
        set_or(block, "source_path", xml_value(node, "source/@path"), NULL);
        set_or(block, "source_host", xml_value(node, "source/@host"), "127.0.0.1");
        set_or(block, "source_service", xml_value(node, "source/@service"), "0");
        set_or(block, "target_type", xml_value(node, "target/@type"), NULL);
        set_or(block, "target_port", xml_value(node, "target/@port"), "0");
    }
}

static void import_graphics(TfValue *state, const xmlNode *node)
{
    const char *listener = xml_value(node, "listen/@type");
    const char *address = xml_value(node, "listen/@address");
    const bool on_address = g_strcmp0(listener, "address") == 0;

    if (!node || (xml_attribute_is(node, "type", "spice") && on_address && !address))
        return;

    TfValue *block = tf_append(state, "graphics", tf_value_new_object());
    tf_set_string(block, "type", xml_attribute(node, "type"));
    /* Only a listener on an address has a port to choose. */
    tf_set_bool(block, "autoport", !on_address || xml_attribute_is(node, "autoport", "yes"));
    set_or(block, "listen_type", listener, "none");
    set_or(block, "listen_address", address, "127.0.0.1");
    tf_set_int(block, "websocket", xml_number(node, "@websocket"));
}

static void import_tpm(TfValue *state, const xmlNode *node)
{
    if (!node)
        return;

    TfValue *block = tf_append(state, "tpm", tf_value_new_object());
    const xmlNode *backend = xml_child(node, "backend");
    tf_set_string(block, "model", xml_attribute(node, "model"));
    tf_set_string(block, "backend_type", xml_attribute(backend, "type"));
    tf_set_string(block, "backend_device_path", xml_value(backend, "device/@path"));
    tf_set_string(block, "backend_encryption_secret", xml_value(backend, "encryption/@secret"));
    tf_set_string(block, "backend_version", xml_attribute(backend, "version"));
    tf_set_bool(block, "backend_persistent_state",
                xml_attribute_is(backend, "persistent_state", "yes"));
}

static void import_boot_devices(TfValue *state, const xmlNode *os)
{
    const xmlNode *first = xml_child(os, "boot");

    if (xml_attribute_is(first, "dev", "hd") && !xml_next(first))
        return;
    XML_FOR_EACH (node, os, "boot") {
        tf_append(state, "boot_device.0.dev", tf_value_new_string(xml_attribute(node, "dev")));
    }
}

static void import_ignition(TfValue *state, const xmlNode *domain)
{
    tf_set_string(state, "fw_cfg_name", "opt/com.coreos/config");
    XML_FOR_EACH (node, xml_child(domain, "commandline"), "arg") {
        const char *value = xml_attribute(node, "value");
        g_auto(GStrv) parts =
            g_regex_split_simple("^name=(.*),file=(.*)$", value ? value : "", 0, 0);

        if (g_strv_length(parts) > 2) {
            tf_set_string(state, "fw_cfg_name", parts[1]);
            tf_set_string(state, "coreos_ignition", parts[2]);
        }
    }
}

void domain_import(TfValue *state, const xmlNode *domain, const xmlNode *arch)
{
    const xmlNode *devices = xml_child(domain, "devices");
    const char *video = xml_value(devices, "video/model/@type");
    const bool must_emulate = xml_attribute_is(domain, "type", "qemu") && !machine_has_kvm(arch);

    tf_set_string(state, "name", xml_value(domain, "name"));
    tf_set_string(state, "type", must_emulate ? "kvm" : xml_attribute(domain, "type"));
    tf_set_bool(state, "qemu_agent", false);
    tf_set_string(state, "metadata", xml_value(domain, "metadata/text"));
    tf_set_string(state, "cloudinit",
                  xml_value(disks_find_cloudinit(domain, NULL), "source/@file"));
    if (video && !g_str_equal(video, "cirrus"))
        tf_set_string(state, "video.0.type", video);
    import_consoles(state, devices);
    import_graphics(state, xml_child(devices, "graphics"));
    import_tpm(state, xml_child(devices, "tpm"));
    import_boot_devices(state, xml_child(domain, "os"));
    import_ignition(state, domain);
}
