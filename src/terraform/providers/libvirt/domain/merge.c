/* A three-way merge of domain XML. */
#include "terraform/providers/libvirt/domain/merge.h"

#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/xml-path.h"

#define FOR_EACH_ELEMENT(child, parent) \
    for (xmlNode *child = first_element(parent); child; child = xmlNextElementSibling(child))

/* The elements that can occur several times, and how one is told from its siblings. An element with
 * a key is identified by the value at that path, and one without a key by its contents. An element
 * that is not in this table is identified by its position. */
static const struct {
    const char *name;
    const char *key;
} repeated_elements[] = {
    { "arg", NULL },
    { "channel", "target/@name" },
    { "console", NULL },
    { "controller", NULL },
    { "disk", "target/@dev" },
    { "entry", "@name" },
    { "env", "@name" },
    { "feature", "@name" },
    { "filesystem", "target/@dir" },
    { "hostdev", NULL },
    { "input", NULL },
    { "interface", "mac/@address" },
    { "redirdev", NULL },
    { "rng", NULL },
    { "serial", "target/@port" },
    { "sound", NULL },
    { "timer", "@name" },
    { "vcpupin", "@vcpu" },
};

/* Values that libvirt derives from another value, the cause. When the cause changes they are
 * dropped, since libvirt would refuse them or let them overrule the change. All paths start at the
 * named element. */
static const struct {
    const char *name;
    const char *cause;
    const char *derived;
} derived_values[] = {
    { "cpu", "@mode", "@check @match @migratable model vendor" },
    { "disk", "source", "backingStore" },
    { "disk", "target", "address alias" },
    { "domain", "devices/console", "devices/serial" },
    { "domain", "devices/graphics/@type", "devices/audio" },
    { "domain", "memory", "currentMemory" },
    { "domain", "vcpu", "vcpu/@current vcpus" },
    { "graphics", "listen", "@listen @port @socket @tlsPort" },
    { "graphics", "@type", "@tlsPort" },
    { "listen", "@type", "@address @network @socket" },
    { "model", "@type", "@ram @vgamem @vram @vram64" },
    { "os", "loader", "@firmware firmware" },
    { "tpm", "backend/@type", "backend/@version" },
};

static void merge_element(xmlNode *current, const xmlNode *before, const xmlNode *after);

static xmlNode *first_element(const xmlNode *parent)
{
    return xmlFirstElementChild((xmlNode *)parent);
}

static bool is_named(const xmlNode *node, const char *name)
{
    return node && g_str_equal(node->name, name);
}

static bool same_name(const xmlNode *first, const xmlNode *second)
{
    return xmlStrEqual(first->name, second->name) &&
           xmlStrEqual(first->ns ? first->ns->href : NULL, second->ns ? second->ns->href : NULL);
}

/* The text of an element, without the indentation between its children. */
static const char *own_text(const xmlNode *node)
{
    return !node || first_element(node) || xmlIsBlankNode(node->children) ? "" : xml_text(node);
}

static bool has_attributes_of(const xmlNode *node, const xmlNode *part)
{
    for (const xmlAttr *each = part->properties; each; each = each->next) {
        const char *name = (const char *)each->name;

        if (!xml_attribute_is(node, name, xml_attribute(part, name)))
            return false;
    }
    return true;
}

bool merge_same_elements(const xmlNode *first, const xmlNode *second)
{
    if (!first || !second)
        return first == second;
    if (!same_name(first, second) || !g_str_equal(own_text(first), own_text(second)) ||
        !has_attributes_of(first, second) || !has_attributes_of(second, first))
        return false;

    xmlNode *other = first_element(second);
    FOR_EACH_ELEMENT(child, first)
    {
        if (!merge_same_elements(child, other))
            return false;
        other = xmlNextElementSibling(other);
    }
    return !other;
}

/* Whether `node` says all that `part` says, and perhaps more. */
static bool contains(const xmlNode *node, const xmlNode *part)
{
    if (!same_name(node, part) || !has_attributes_of(node, part) ||
        !g_str_equal(own_text(node), own_text(part)))
        return false;

    FOR_EACH_ELEMENT(wanted, part)
    {
        xmlNode *child = first_element(node);

        while (child && !contains(child, wanted))
            child = xmlNextElementSibling(child);
        if (!child)
            return false;
    }
    return true;
}

static bool is_repeated(const xmlNode *node, const char **key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(repeated_elements); i++) {
        if (is_named(node, repeated_elements[i].name) && !is_named(node->parent, "disk")) {
            *key = repeated_elements[i].key;
            if (*key && !xml_value(node, *key))
                *key = NULL;
            return true;
        }
    }
    *key = NULL;
    return false;
}

static xmlNode *at_same_position(const xmlNode *parent, const xmlNode *node)
{
    size_t position = 0;

    for (xmlNode *each = first_element(node->parent); each != node;
         each = xmlNextElementSibling(each))
        position += same_name(each, node);
    FOR_EACH_ELEMENT(child, parent)
    {
        if (same_name(child, node) && position-- == 0)
            return child;
    }
    return NULL;
}

/* The child of `parent` that stands for the same thing as `node`, and is not taken. */
static xmlNode *find_counterpart(const xmlNode *parent, const xmlNode *node, GHashTable *taken)
{
    const char *key = NULL;

    if (!is_repeated(node, &key)) {
        xmlNode *child = at_same_position(parent, node);
        return g_hash_table_contains(taken, child) ? NULL : child;
    }
    FOR_EACH_ELEMENT(child, parent)
    {
        if (same_name(child, node) && !g_hash_table_contains(taken, child) &&
            (key ? xml_value_is(child, key, xml_value(node, key)) : contains(child, node)))
            return child;
    }
    return NULL;
}

typedef xmlNode *(*FindFunc)(const xmlNode *parent, const xmlNode *node, GHashTable *taken);

/* A disk that gets another target is still the same disk. */
static xmlNode *find_same_disk(const xmlNode *parent, const xmlNode *node, GHashTable *taken)
{
    const xmlNode *source = is_named(node, "disk") ? xml_child(node, "source") : NULL;

    XML_FOR_EACH (child, source && source->properties ? parent : NULL, "disk") {
        if (!g_hash_table_contains(taken, child) &&
            merge_same_elements(xml_child(child, "source"), source))
            return child;
    }
    return NULL;
}

/* Pairs an edited console, or a NIC with a new MAC, by its position, since its contents or key no
 * longer match. */
static xmlNode *find_edited(const xmlNode *parent, const xmlNode *node, GHashTable *taken)
{
    const bool goes_by_position = is_named(node, "console") || is_named(node, "interface");
    xmlNode *child = goes_by_position ? at_same_position(parent, node) : NULL;

    return g_hash_table_contains(taken, child) ? NULL : child;
}

/* Pairs a console by its position. libvirt rewrites consoles, so one need not contain what it was
 * defined with. */
static xmlNode *find_console(const xmlNode *parent, const xmlNode *node, GHashTable *taken)
{
    return is_named(node, "console") ? find_edited(parent, node, taken) : NULL;
}

/* Maps children of `from` to children of `to`, trying each function on all of them in turn. */
static GHashTable *pair_children(const xmlNode *from, const xmlNode *to, const FindFunc *finders,
                                 GHashTable *taken)
{
    GHashTable *pairs = g_hash_table_new(NULL, NULL);

    for (; *finders; finders++) {
        FOR_EACH_ELEMENT(child, from)
        {
            xmlNode *match =
                g_hash_table_contains(pairs, child) ? NULL : (*finders)(to, child, taken);

            if (match) {
                g_hash_table_insert(pairs, child, match);
                g_hash_table_add(taken, match);
            }
        }
    }
    return pairs;
}

static void append_copy(xmlNode *parent, const xmlNode *node)
{
    xmlAddChild(parent, xmlDocCopyNode((xmlNode *)node, parent->doc, 1));
}

/* Adds an element, or merges it into its counterpart if `current` has one. A new disk is never
 * merged into another disk at the same target. Both stay, and libvirt refuses the definition. */
static void add_child(xmlNode *current, const xmlNode *node, GHashTable *taken)
{
    xmlNode *existing =
        find_same_disk(current, node, taken) ?: find_counterpart(current, node, taken);

    if (existing && (!is_named(node, "disk") || contains(existing, node))) {
        merge_element(existing, NULL, node);
        g_hash_table_add(taken, existing);
    } else {
        append_copy(current, node);
        g_hash_table_add(taken, current->last);
    }
}

/* Removes what the configuration had put there, and no more. Others may have put their own elements
 * in a section such as <features>, and their own disks on a controller. */
static void remove_child(xmlNode *existing, const xmlNode *before)
{
    if (is_named(before->parent, "domain") && first_element(before)) {
        merge_element(existing, before, NULL);
        if (first_element(existing))
            return;
    }
    if (!is_named(before, "controller"))
        xml_remove(existing);
}

static void merge_children(xmlNode *current, const xmlNode *before, const xmlNode *after)
{
    static const FindFunc in_after[] = { find_same_disk, find_counterpart, find_edited, NULL };
    static const FindFunc in_current[] = { find_counterpart, find_console, NULL };
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) successors = pair_children(before, after, in_after, kept);
    g_autoptr(GHashTable) counterparts = pair_children(before, current, in_current, taken);

    FOR_EACH_ELEMENT(old, before)
    {
        const xmlNode *new = g_hash_table_lookup(successors, old);
        xmlNode *existing = g_hash_table_lookup(counterparts, old);

        if (new &&existing)
            merge_element(existing, old, new);
        else if (new && !merge_same_elements(old, new))
            g_hash_table_remove(kept, new);
    }
    FOR_EACH_ELEMENT(old, before)
    {
        xmlNode *existing = g_hash_table_lookup(counterparts, old);

        if (existing && !g_hash_table_contains(successors, old)) {
            g_hash_table_remove(taken, existing);
            remove_child(existing, old);
        }
    }
    FOR_EACH_ELEMENT(new, after)
    {
        if (!g_hash_table_contains(kept, new))
            add_child(current, new, taken);
    }
}

/* Merges an element's text and attributes. Attributes such as `unit` qualify the text, so all are
 * set when the text changes. A missing attribute is set too, because libvirt drops one that has no
 * effect, and the edit may have given it an effect. */
static void merge_own_values(xmlNode *current, const xmlNode *before, const xmlNode *after)
{
    const bool text_changes = !g_str_equal(own_text(before), own_text(after));

    if (text_changes && !first_element(current))
        xml_put(current, "", own_text(after));
    for (const xmlAttr *each = before ? before->properties : NULL; each; each = each->next) {
        if (!xml_attribute(after, (const char *)each->name))
            xmlUnsetProp(current, each->name);
    }
    for (const xmlAttr *each = after ? after->properties : NULL; each; each = each->next) {
        const char *name = (const char *)each->name;
        const char *value = xml_attribute(after, name);

        if (text_changes || !xml_attribute_is(before, name, value) || !xml_attribute(current, name))
            xmlSetProp(current, each->name, BAD_CAST value);
    }
}

static bool differs_at(const xmlNode *first, const xmlNode *second, const char *path)
{
    if (strchr(path, '@'))
        return !xml_value_is(first, path, xml_value(second, path));
    return !merge_same_elements(xml_find(first, path), xml_find(second, path));
}

static void remove_at(xmlNode *node, const char *path)
{
    const char *attribute = strchr(path, '@');

    if (attribute)
        xmlUnsetProp(xml_find(node, path), BAD_CAST attribute + 1);
    else
        xml_remove(xml_find(node, path));
}

static void drop_derived_values(xmlNode *current, const xmlNode *original, const xmlNode *after)
{
    for (size_t i = 0; i < G_N_ELEMENTS(derived_values); i++) {
        if (!is_named(current, derived_values[i].name) ||
            !differs_at(original, current, derived_values[i].cause))
            continue;

        g_auto(GStrv) paths = g_strsplit(derived_values[i].derived, " ", -1);
        for (char **path = paths; *path; path++) {
            if (!xml_value(after, *path))
                remove_at(current, *path);
        }
    }
}

static void merge_element(xmlNode *current, const xmlNode *before, const xmlNode *after)
{
    if (merge_same_elements(before, after))
        return;

    xmlNode *original = xmlCopyNode(current, 1);
    merge_own_values(current, before, after);
    merge_children(current, before, after);
    drop_derived_values(current, original, after);
    xmlFreeNode(original);
}

static bool comes_with_machine(const xmlNode *device)
{
    static const char *const buses[] = { "pci", "ide", "sata", "usb", NULL };

    return (is_named(device, "controller") &&
            g_strv_contains(buses, xml_attribute(device, "type") ?: "")) ||
           (is_named(device, "watchdog") && xml_attribute_is(device, "model", "itco"));
}

/* Another kind of machine has other buses. So the old controllers and addresses are removed, and
 * libvirt adds new ones. */
static void drop_bus_layout(xmlNode *devices)
{
    xmlNode *next = NULL;

    for (xmlNode *device = first_element(devices); device; device = next) {
        next = xmlNextElementSibling(device);
        if (comes_with_machine(device))
            xml_remove(device);
        else if (xml_value_is(device, "address/@type", "pci") ||
                 xml_value_is(device, "address/@type", "usb"))
            xml_remove(xml_child(device, "address"));
    }
}

/* libvirt refuses <boot dev> beside a boot order on the devices themselves. */
static void drop_device_boot_order(xmlNode *devices)
{
    FOR_EACH_ELEMENT(device, devices)
    {
        xml_remove(xml_child(device, "boot"));
    }
}

void merge_definitions(xmlNode *current, const xmlNode *before, const xmlNode *after)
{
    g_autofree char *old_machine = g_strdup(xml_value(current, "os/type/@machine"));
    const bool had_boot_list = xml_find(current, "os/boot");

    merge_element(current, before, after);
    if (!machine_same_family(old_machine, xml_value(current, "os/type/@machine")))
        drop_bus_layout(xml_child(current, "devices"));
    if (!had_boot_list && xml_find(current, "os/boot"))
        drop_device_boot_order(xml_child(current, "devices"));
}
