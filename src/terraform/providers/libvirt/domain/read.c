/* From a domain's XML to the state of a libvirt_domain. */
#include "terraform/providers/libvirt/domain/read.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/import.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

/* Turns a kernel's command line into the list of maps that `cmdline` is. A key that repeats starts
 * a new map. */
static TfValue *split_command_line(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    TfValue *maps = tf_value_new_list();
    TfValue *map = NULL;

    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        if (!parts[0])
            continue;

        const char *key = parts[1] ? parts[0] : "_";
        if (!map || tf_member(map, key))
            map = tf_append(maps, NULL, tf_value_new_object());
        tf_set_member(map, key, tf_value_new_string(parts[1] ? parts[1] : parts[0]));
    }
    return maps;
}

static void read_boot(TfValue *seen, const TfValue *state, const xmlNode *os)
{
    const char *line = xml_value(os, "cmdline");
    g_autofree char *stored_line = domain_command_line(state);

    tf_set_string(seen, "kernel", xml_value(os, "kernel"));
    tf_set_string(seen, "initrd", xml_value(os, "initrd"));
    if (!g_str_equal(stored_line, line ? line : ""))
        tf_set(seen, "cmdline", split_command_line(line ? line : ""));
}

static void read_firmware(TfValue *state, const xmlNode *os)
{
    /* A loader that libvirt or a stylesheet chose is not stored, since `firmware` did not ask for
     * it. */
    if (!xml_attribute(os, "firmware") && !has_stylesheet(state))
        tf_set_string(state, "firmware", xml_value(os, "loader"));
    if (!xml_child(os, "nvram"))
        return;
    if (!tf_get_nonempty(state, "nvram.0.file"))
        tf_set_string(state, "nvram.0.file", xml_value(os, "nvram"));
    if (!tf_get_nonempty(state, "nvram.0.template"))
        tf_set_string(state, "nvram.0.template", xml_value(os, "nvram/@template"));
}

/* With a stylesheet the stored mode stays, unless it is "custom". dmacvicar/libvirt stores that for
 * a running "host-model" domain, because libvirt expands the model while the domain runs. */
static void read_cpu(TfValue *state, const xmlNode *root)
{
    const char *stored = tf_get_nonempty(state, "cpu.0.mode");
    const char *mode = xml_value(root, "cpu/@mode");
    const bool emulates_host = g_strcmp0(mode, "maximum") == 0 &&
                               xml_attribute_is(root, "type", "qemu") &&
                               (!stored || g_str_equal(stored, "host-passthrough"));

    if (stored && has_stylesheet(state) && !g_str_equal(stored, "custom"))
        return;
    if (mode)
        tf_set_string(state, "cpu.0.mode", emulates_host ? "host-passthrough" : mode);
}

static void read_filesystem(TfValue *seen, const xmlNode *node)
{
    TfValue *block = tf_append(seen, "filesystem", tf_value_new_object());

    tf_set_string(block, "source", xml_value(node, "source/@dir"));
    tf_set_string(block, "target", xml_value(node, "target/@dir"));
    tf_set_string(block, "accessmode", xml_attribute(node, "accessmode"));
    tf_set_bool(block, "readonly", xml_child(node, "readonly") != NULL);
}

/* The blocks keep their order. A filesystem that others have added gets a block only in an
 * import. */
static void read_filesystems(TfValue *seen, const TfCall *call, const xmlNode *devices)
{
    tf_set(seen, "filesystem", tf_value_new_list());
    for (size_t i = 0; i < tf_count(call->state, "filesystem"); i++) {
        const char *target = tf_get_string(tf_item(call->state, "filesystem", i), "target");

        XML_FOR_EACH (node, devices, "filesystem") {
            if (xml_value_is(node, "target/@dir", target))
                read_filesystem(seen, node);
        }
    }
    XML_FOR_EACH (node, is_being_imported(call) ? devices : NULL, "filesystem") {
        read_filesystem(seen, node);
    }
}

/* The name and the architecture stay as the state has them, since a change in either would replace
 * the domain. */
static void read_definition(TfCall *call, const xmlNode *root, const xmlNode *arch)
{
    TfValue *state = call->state;
    g_autoptr(TfValue) seen = tf_value_new_object();
    const xmlNode *os = xml_child(root, "os");
    const char *machine = xml_value(os, "type/@machine");
    const bool uses_stylesheet = has_stylesheet(state);

    tf_set_int(seen, "memory", xml_number(root, "memory") / 1024);
    tf_set_int(seen, "vcpu", xml_number(root, "vcpu"));
    if (!tf_get_nonempty(state, "arch"))
        tf_set_string(seen, "arch", xml_value(os, "type/@arch"));
    tf_set_string(seen, "emulator", xml_value(root, "devices/emulator"));
    if (!machine_matches(arch, tf_get_nonempty(state, "machine"), machine))
        tf_set_string(seen, "machine", machine_alias(arch, machine));
    if (!uses_stylesheet) {
        tf_set_string(seen, "description", xml_value(root, "description"));
        read_boot(seen, state, os);
        read_filesystems(seen, call, xml_child(root, "devices"));
    }
    state_merge(state, seen, uses_stylesheet);
    read_firmware(state, os);
    read_cpu(state, root);
}

static bool read_status(TfCall *call, virDomain *domain)
{
    int autostart = 0;
    int power = VIR_DOMAIN_NOSTATE;

    if (virDomainGetAutostart(domain, &autostart) < 0 ||
        virDomainGetState(domain, &power, NULL, 0) < 0)
        return report_libvirt(call, NULL, "read the domain");
    tf_set_bool(call->state, "autostart", autostart);
    tf_set_bool(call->state, "running", power == VIR_DOMAIN_RUNNING);
    return true;
}

static bool read_settings(TfCall *call, virConnect *connection, const xmlNode *root)
{
    const xmlNode *capabilities = provider_host_capabilities(call, connection);
    if (!capabilities)
        return false;

    const xmlNode *arch = machine_find_arch(capabilities, xml_value(root, "os/type/@arch"));
    if (is_being_imported(call))
        domain_import(call->state, root, arch);
    read_definition(call, root, arch);
    return true;
}

bool domain_read_settings(TfCall *call, virDomain *domain)
{
    g_autoptr(xmlDoc) stored = domain_describe(call, domain);

    return stored && read_settings(call, virDomainGetConnect(domain), xmlDocGetRootElement(stored));
}

bool domain_read(TfCall *call, virDomain *domain, const xmlNode *root)
{
    virConnect *connection = virDomainGetConnect(domain);

    if (!read_settings(call, connection, root) ||
        (!has_stylesheet(call->state) && !disks_read(call, connection, root)))
        return false;
    nics_read(call, connection, root);
    return read_status(call, domain);
}
