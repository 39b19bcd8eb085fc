/* Builds the XML that defines a libvirt_domain. Users' stylesheets are written against the XML that
 * dmacvicar/libvirt makes, so this has the same elements, even empty ones. */
#include "terraform/providers/libvirt/domain/definition.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/apparmor.h"
#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = g_getenv(name);

    return value && *value ? value : fallback;
}

static const char *text_or(const TfValue *value, const char *path, const char *fallback)
{
    const char *text = tf_get_nonempty(value, path);

    return text ? text : fallback;
}

static bool is_x86(const char *arch)
{
    return g_strcmp0(arch, "x86_64") == 0 || g_strcmp0(arch, "i686") == 0;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *domain_command_line(const TfValue *domain)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < tf_count(domain, "cmdline"); i++) {
        const TfValue *map = tf_item(domain, "cmdline", i);

        for (size_t j = 0; j < tf_count(map, NULL); j++) {
            const char *key = tf_key(map, NULL, j);
            const char *value = tf_get_string(tf_member(map, key), NULL);
            if (value)
                g_ptr_array_add(words, g_str_equal(key, "_") ? g_strdup(value)
                                                             : g_strjoin("=", key, value, NULL));
        }
    }
    g_ptr_array_sort(words, compare_words);
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (char **)words->pdata);
}

static void add_firmware(xmlNode *os, const TfValue *domain)
{
    if (!tf_get_nonempty(domain, "firmware"))
        return;

    xml_put(os, "loader", tf_get_string(domain, "firmware"));
    xml_put(os, "loader/@readonly", "yes");
    xml_put(os, "loader/@secure", "no");
    xml_put(os, "loader/@type", "pflash");
    xml_put(os, "nvram", tf_get_nonempty(domain, "nvram.0.file"));
    xml_put(os, "nvram/@template", tf_get_nonempty(domain, "nvram.0.template"));
}

static void add_os(xmlNode *root, const TfValue *domain, const xmlNode *arch)
{
    const char *name = xml_attribute(arch, "name");
    const char *machine = text_or(domain, "machine", machine_default(name));
    g_autofree char *command_line = domain_command_line(domain);
    xmlNode *os = xml_add(root, "os");

    if (g_str_equal(name, "aarch64") && !tf_get_nonempty(domain, "firmware"))
        xml_put(os, "@firmware", "efi");
    xml_put(os, "type", "hvm");
    xml_put(os, "type/@arch", name);
    xml_put(os, "type/@machine", machine_canonical(arch, machine));
    add_firmware(os, domain);
    xml_put(os, "kernel", tf_get_nonempty(domain, "kernel"));
    xml_put(os, "initrd", tf_get_nonempty(domain, "initrd"));
    xml_put(os, "cmdline", *command_line ? command_line : NULL);
    for (size_t i = 0; i < tf_count(domain, "boot_device"); i++) {
        g_auto(GStrv) devices = tf_get_strv(tf_item(domain, "boot_device", i), "dev");

        for (char **device = devices; *device; device++)
            xml_put(xml_add(os, "boot"), "@dev", *device);
    }

    if (!g_str_has_prefix(name, "s390")) {
        xmlNode *features = xml_add(root, "features");
        xml_add(features, "pae");
        xml_add(features, "acpi");
        xml_add(features, "apic");
    }
}

static void add_filesystem(xmlNode *devices, const TfValue *block)
{
    xmlNode *node = xml_add(devices, "filesystem");

    xml_put(node, "@type", "mount");
    xml_put(node, "@accessmode", text_or(block, "accessmode", "mapped"));
    xml_put(node, "source/@dir", tf_get_string(block, "source"));
    xml_put(node, "target/@dir", tf_get_string(block, "target"));
    if (tf_get_bool(block, "readonly"))
        xml_add(node, "readonly");
}

static void add_console(xmlNode *devices, const TfValue *block)
{
    const char *type = text_or(block, "type", "pty");
    const char *path = tf_get_nonempty(block, "source_path");
    xmlNode *node = xml_add(devices, "console");

    if (g_str_equal(type, "tcp")) {
        xml_put(node, "@type", "tcp");
        xml_put(node, "source/@mode", "bind");
        xml_put(node, "source/@host", tf_get_nonempty(block, "source_host"));
        xml_put(node, "source/@service", tf_get_nonempty(block, "source_service"));
        xml_put(node, "protocol/@type", "telnet");
    } else if (path) {
        xml_put(node, "@type", g_str_equal(type, "pty") ? "pty" : "dev");
        xml_put(node, "source/@path", path);
    }
    xml_put(node, "target/@type", tf_get_nonempty(block, "target_type"));
    xml_put(node, "target/@port", tf_get_nonempty(block, "target_port"));
}

static void add_graphics(xmlNode *devices, const TfValue *block, bool by_default)
{
    static const char *const listeners[] = { "address", "network", "socket", NULL };

    if (!block && !by_default)
        return;

    xmlNode *node = xml_add(devices, "graphics");
    xml_put(node, "@type", text_or(block, "type", "spice"));
    xml_put(node, "@autoport", !block || tf_get_bool(block, "autoport") ? "yes" : "no");
    if (!block)
        return;

    const char *listener = text_or(block, "listen_type", "none");
    if (tf_get_int(block, "websocket") && xml_attribute_is(node, "type", "vnc"))
        xml_put_number(node, "@websocket", tf_get_int(block, "websocket"));
    xml_put(node, "listen/@type", g_strv_contains(listeners, listener) ? listener : "none");
    if (g_str_equal(listener, "address"))
        xml_put(node, "listen/@address", tf_get_nonempty(block, "listen_address"));
}

static void add_tpm(xmlNode *devices, const TfValue *block)
{
    xmlNode *node = xml_add(devices, "tpm");

    xml_put(node, "@model", tf_get_nonempty(block, "model"));
    xml_put(node, "backend/@type", text_or(block, "backend_type", "emulator"));
    if (xml_value_is(node, "backend/@type", "passthrough")) {
        xml_put(node, "backend/device/@path", tf_get_nonempty(block, "backend_device_path"));
        return;
    }
    xml_put(node, "backend/@version", tf_get_nonempty(block, "backend_version"));
    if (tf_get_bool(block, "backend_persistent_state"))
        xml_put(node, "backend/@persistent_state", "yes");
    xml_put(node, "backend/encryption/@secret",
            tf_get_nonempty(block, "backend_encryption_secret"));
}

static void add_other_devices(xmlNode *devices, const TfValue *domain, bool on_x86)
{
    for (size_t i = 0; i < tf_count(domain, "filesystem"); i++)
        add_filesystem(devices, tf_item(domain, "filesystem", i));
    for (size_t i = 0; i < tf_count(domain, "console"); i++)
        add_console(devices, tf_item(domain, "console", i));

    xml_put(devices, "channel/@type", "unix");
    xml_put(devices, "channel/target/@type", "virtio");
    xml_put(devices, "channel/target/@name", "org.qemu.guest_agent.0");
    if (tf_count(domain, "tpm") > 0)
        add_tpm(devices, tf_get(domain, "tpm.0"));

    /* On hosts other than x86, QEMU has no SPICE. Configurations that were written for x86 ask for
     * it, so it is left out there. */
    const TfValue *graphics = tf_get(domain, "graphics.0");
    if (on_x86 || g_str_equal(text_or(graphics, "type", "spice"), "vnc"))
        add_graphics(devices, graphics, on_x86);
    xml_put(devices, "video/model/@type", tf_get_nonempty(domain, "video.0.type"));

    xml_put(devices, "rng/@model", "virtio");
    xml_put(devices, "rng/backend", variable_or("TF_LIBVIRT_RNG_DEV", "/dev/urandom"));
    xml_put(devices, "rng/backend/@model", "random");
}

/* QEMU ends an option's value at a comma, unless it is doubled. */
static char *qemu_escape(const char *text)
{
    GString *escaped = g_string_new(text);

    g_string_replace(escaped, ",", ",,", 0);
    return g_string_free(escaped, false);
}

/* s390 and POWER have no fw_cfg device, so Ignition looks for a disk there. */
static void add_ignition(xmlNode *root, const TfValue *domain, const char *arch)
{
    g_autofree char *key = storage_key_in(tf_get_string(domain, "coreos_ignition"));

    if (g_str_has_prefix(arch, "s390") || g_str_has_prefix(arch, "ppc64")) {
        disks_add_ignition(xml_child(root, "devices"), key, MAX(tf_count(domain, "disk"), 1));
        return;
    }

    g_autofree char *name = qemu_escape(text_or(domain, "fw_cfg_name", "opt/com.coreos/config"));
    g_autofree char *file = qemu_escape(key);
    g_autofree char *option = g_strdup_printf("name=%s,file=%s", name, file);
    xmlNode *arguments = xml_add(root, "commandline");
    xml_put(arguments, "@xmlns", "http://libvirt.org/schemas/domain/qemu/1.0");
    xml_put(xml_add(arguments, "arg"), "@value", "-fw_cfg");
    xml_put(xml_add(arguments, "arg"), "@value", option);
}

/* Falls back to emulation on a host without KVM. This runs after the stylesheet, because the
 * stylesheet may be what asks for the host's processor. */
static void emulate_if_need_be(TfCall *call, xmlNode *root, const xmlNode *arch, bool warns)
{
    if (xml_attribute_is(root, "type", "kvm") && !machine_has_kvm(arch)) {
        xml_put(root, "@type", "qemu");
        if (warns)
            tf_warning(
                call, NULL, "The domain runs emulated",
                "The host offers no KVM for %s, so %s will be slow. virt-host-validate tells "
                "why; type = \"qemu\" silences this.",
                xml_attribute(arch, "name"), tf_get_string(call->state, "name"));
    }
    if (xml_attribute_is(root, "type", "qemu") &&
        xml_value_is(root, "cpu/@mode", "host-passthrough"))
        xml_put(root, "cpu/@mode", "maximum");
}

static void add_general(xmlNode *root, const TfValue *domain)
{
    const char *type = text_or(domain, "type", "kvm");

    xml_put(root, "@type", variable_or("TERRAFORM_LIBVIRT_TEST_DOMAIN_TYPE", type));
    xml_put(root, "name", tf_get_string(domain, "name"));
    xml_put(root, "description", tf_get_nonempty(domain, "description"));
    xml_put_number(root, "memory", tf_get_int(domain, "memory"));
    xml_put(root, "memory/@unit", "MiB");
    xml_put_number(root, "vcpu", tf_get_int(domain, "vcpu"));
}

xmlDoc *domain_definition(TfCall *call, virConnect *connection, const TfValue *resource,
                          const GArray *disks, DefinitionUse use)
{
    const xmlNode *capabilities = provider_host_capabilities(call, connection);
    if (!capabilities)
        return NULL;

    const char *host_arch = xml_value(capabilities, "host/cpu/arch");
    const xmlNode *arch = machine_find_arch(capabilities, tf_get_nonempty(resource, "arch"));
    if (!arch) {
        tf_error(call, "arch", "The host cannot run this guest", "Install QEMU for %s on it.",
                 text_or(resource, "arch", host_arch ? host_arch : "its architecture"));
        return NULL;
    }

    g_autoptr(xmlDoc) definition = xml_new("domain");
    xmlNode *root = xmlDocGetRootElement(definition);
    add_general(root, resource);
    add_os(root, resource, arch);
    xml_put(xml_add(root, "cpu"), "@mode", tf_get_nonempty(resource, "cpu.0.mode"));

    xmlNode *devices = xml_add(root, "devices");
    xml_put(devices, "emulator", text_or(resource, "emulator", xml_value(arch, "emulator")));
    if (!disks_define(call, use == DEFINITION_FOR_PLAN ? NULL : connection, resource, disks,
                      devices))
        return NULL;
    nics_define(resource, devices);
    add_other_devices(devices, resource, is_x86(host_arch));
    if (tf_get_nonempty(resource, "coreos_ignition"))
        add_ignition(root, resource, xml_attribute(arch, "name"));

    xmlDoc *edited = stylesheet_apply_of(call, resource, definition);
    if (!edited)
        return NULL;
    emulate_if_need_be(call, xmlDocGetRootElement(edited), arch, use == DEFINITION_FOR_CREATE);
    if (use != DEFINITION_FOR_PLAN)
        apparmor_attach_volumes_by_path(connection, capabilities, disks,
                                        xmlDocGetRootElement(edited));
    return edited;
}

/* A stylesheet or the move to SATA may have given a disk another target than its slot has. */
void definition_finish(TfCall *call, virConnect *connection, xmlNode *root, const GArray *disks)
{
    const TfValue *blocks = tf_get(call->state, "disk");
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();

    disks_move_off_ide(root);
    g_ptr_array_set_size(nodes, (int)tf_count(blocks, NULL));
    disks_match_sources(connection, root, call->state, blocks, nodes);

    xmlNode *map = device_map_new(root);
    for (guint i = 0; i < nodes->len; i++) {
        g_autofree char *source = disk_source(tf_item(blocks, NULL, i));

        device_map_add_disk(map, source,
                            xml_value(nodes->pdata[i], "target/@dev")
                                ?: g_array_index(disks, DiskSlot, i).target);
    }
    for (size_t i = 0; i < tf_count(call->state, NICS); i++)
        device_map_add_nic(map, tf_get_string(tf_item(call->state, NICS, i), "mac"));
}

virDomain *definition_store(TfCall *call, virConnect *connection, const xmlNode *root)
{
    g_autofree char *text = xml_format(root);
    virDomain *domain = virDomainDefineXML(connection, text);

    if (!domain)
        report_libvirt(call, NULL, "define the domain");
    return domain;
}

char *definition_checksum(const xmlNode *root)
{
    g_autofree char *text = xml_format(root);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}
