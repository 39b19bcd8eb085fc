/* Architectures and machine types, as the host's capabilities list them. */
#include "terraform/providers/libvirt/domain/machine-type.h"

#include "terraform/providers/libvirt/xml-path.h"

const xmlNode *machine_find_arch(const xmlNode *capabilities, const char *arch)
{
    const char *name = arch ? arch : xml_value(capabilities, "host/cpu/arch");

    XML_FOR_EACH (guest, capabilities, "guest") {
        if (xml_value_is(guest, "os_type", "hvm") && xml_value_is(guest, "arch/@name", name))
            return xml_child(guest, "arch");
    }
    return NULL;
}

const char *machine_default(const char *arch)
{
    static const struct {
        const char *arch_prefix;
        const char *machine;
    } defaults[] = {
        { "x86_64", "pc" }, { "i686", "pc" },       { "aarch64", "virt" },
        { "arm", "virt" },  { "ppc64", "pseries" }, { "s390", "s390-ccw-virtio" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
        if (g_str_has_prefix(arch, defaults[i].arch_prefix))
            return defaults[i].machine;
    }
    return NULL;
}

const char *machine_canonical(const xmlNode *arch, const char *name)
{
    XML_FOR_EACH (machine, arch, "machine") {
        if (g_strcmp0(xml_text(machine), name) == 0 && xml_attribute(machine, "canonical"))
            return xml_attribute(machine, "canonical");
    }
    return name;
}

const char *machine_alias(const xmlNode *arch, const char *canonical)
{
    XML_FOR_EACH (machine, arch, "machine") {
        if (canonical && xml_attribute_is(machine, "canonical", canonical))
            return xml_text(machine);
    }
    return canonical;
}

/* An upgrade of QEMU moves the alias "pc" from pc-i440fx-7.2 to pc-i440fx-8.0, but existing domains
 * keep their version. So an alias matches every version of its family. */
bool machine_matches(const xmlNode *arch, const char *name, const char *actual)
{
    if (!name || !actual)
        return false;

    const char *canonical = machine_canonical(arch, name);
    const char *version = strrchr(canonical, '-');
    if (g_str_equal(canonical, actual) || g_str_equal(name, actual))
        return true;
    return canonical != name && version && strncmp(canonical, actual, version - canonical + 1) == 0;
}

bool machine_same_family(const char *first, const char *second)
{
    const char *version = first ? strrchr(first, '-') : NULL;

    if (!version || !second)
        return g_strcmp0(first, second) == 0;
    return strncmp(first, second, version - first + 1) == 0;
}

bool machine_has_kvm(const xmlNode *arch)
{
    XML_FOR_EACH (domain, arch, "domain") {
        if (xml_attribute_is(domain, "type", "kvm"))
            return true;
    }
    return false;
}
