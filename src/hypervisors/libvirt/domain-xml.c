/* Reads from a domain's XML what guestip needs to know of its NICs, its agent and its balloon. */
#include "hypervisors/libvirt/domain-xml.h"

#include "hypervisors/libvirt/port-forwards.h"
#include "util/xml.h"

static Attachment read_attachment(const xmlNode *interface)
{
    static const struct {
        const char *type;
        Attachment attachment;
    } types[] = {
        { "network", ATTACHMENT_BRIDGE },    { "bridge", ATTACHMENT_BRIDGE },
        { "ethernet", ATTACHMENT_ETHERNET }, { "direct", ATTACHMENT_MACVTAP },
        { "user", ATTACHMENT_USER_NAT },
    };

    if (xml_attribute_is(xml_child(interface, "backend"), "type", "passt"))
        return ATTACHMENT_USER_NAT;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (xml_attribute_is(interface, "type", types[i].type))
            return types[i].attachment;
    }
    return ATTACHMENT_OTHER;
}

/* The model may also be "virtio-transitional" or "virtio-non-transitional". */
static bool is_virtio(const char *model)
{
    return model && g_str_has_prefix(model, "virtio");
}

static void read_nics(const xmlNode *devices, GArray *nics)
{
    int index = 0;

    XML_FOR_EACH (interface, devices, "interface") {
        const xmlNode *source = xml_child(interface, "source");
        const char *mac = xml_attribute(xml_child(interface, "mac"), "address");
        DomainNic nic = { .index = index++ };

        if (!mac || !mac_parse(mac, &nic.mac))
            continue;
        nic.attachment = read_attachment(interface);
        nic.is_macvtap_bridge =
            nic.attachment == ATTACHMENT_MACVTAP && xml_attribute_is(source, "mode", "bridge");
        nic.is_virtio = is_virtio(xml_attribute(xml_child(interface, "model"), "type"));
        nic.link_down = xml_attribute_is(xml_child(interface, "link"), "state", "down");
        nic.network = g_strdup(xml_attribute(source, "network"));
        nic.bridge = g_strdup(xml_attribute(source, "bridge"));
        nic.device = g_strdup(xml_attribute(xml_child(interface, "target"), "dev"));
        nic.forwards = libvirt_port_forwards_read(interface);
        g_array_append_val(nics, nic);
    }
}

static AgentChannelState read_channel(const xmlNode *root, const xmlNode *devices)
{
    if (!xml_attribute_is(root, "type", "kvm") && !xml_attribute_is(root, "type", "qemu"))
        return AGENT_CHANNEL_UNKNOWN;

    XML_FOR_EACH (channel, devices, "channel") {
        const xmlNode *target = xml_child(channel, "target");

        if (!xml_attribute_is(target, "name", "org.qemu.guest_agent.0"))
            continue;
        if (!xml_attribute_is(channel, "type", "unix"))
            return AGENT_CHANNEL_UNUSABLE;
        return xml_attribute_is(target, "state", "disconnected") ? AGENT_CHANNEL_DISCONNECTED
                                                                 : AGENT_CHANNEL_CONNECTED;
    }
    return AGENT_CHANNEL_ABSENT;
}

static bool balloon_reports_once(const xmlNode *balloon)
{
    return is_virtio(xml_attribute(balloon, "model")) &&
           xml_attribute_int(xml_child(balloon, "stats"), "period", 0) == 0;
}

static void nic_clear(void *data)
{
    DomainNic *nic = data;
    g_free(nic->network);
    g_free(nic->bridge);
    g_free(nic->device);
    g_array_unref(nic->forwards);
}

DomainDef *libvirt_domain_parse(const char *xml, GError **error)
{
    g_autoptr(xmlDoc) document = xml_parse(xml, "domain", error);
    if (!document)
        return NULL;

    const xmlNode *root = xmlDocGetRootElement(document);
    const xmlNode *devices = xml_child(root, "devices");
    const char *name = xml_text(xml_child(root, "name"));
    DomainDef *domain = g_atomic_rc_box_new0(DomainDef);

    domain->name = g_strdup(name ? name : "");
    domain->nics = g_array_new(false, false, sizeof(DomainNic));
    g_array_set_clear_func(domain->nics, nic_clear);
    read_nics(devices, domain->nics);
    domain->channel = read_channel(root, devices);
    domain->balloon_dates_boot = domain->channel != AGENT_CHANNEL_UNKNOWN &&
                                 balloon_reports_once(xml_child(devices, "memballoon"));
    return domain;
}

DomainDef *libvirt_domain_ref(DomainDef *domain)
{
    return g_atomic_rc_box_acquire(domain);
}

static void domain_clear(void *data)
{
    DomainDef *domain = data;
    g_free(domain->name);
    g_array_unref(domain->nics);
}

void libvirt_domain_unref(DomainDef *domain)
{
    g_atomic_rc_box_release_full(domain, domain_clear);
}

static bool same_nic(const DomainNic *a, const DomainNic *b)
{
    return mac_equal(&a->mac, &b->mac) && a->attachment == b->attachment &&
           g_strcmp0(a->network, b->network) == 0 && g_strcmp0(a->bridge, b->bridge) == 0 &&
           g_strcmp0(a->device, b->device) == 0;
}

bool libvirt_domain_same_devices(const DomainDef *a, const DomainDef *b)
{
    if (a->channel != b->channel || a->nics->len != b->nics->len)
        return false;

    for (unsigned i = 0; i < a->nics->len; i++) {
        if (!same_nic(libvirt_domain_nic(a, i), libvirt_domain_nic(b, i)))
            return false;
    }
    return true;
}

const DomainNic *libvirt_domain_find_nic(const DomainDef *domain, const Mac *mac)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        if (mac_equal(&libvirt_domain_nic(domain, i)->mac, mac))
            return libvirt_domain_nic(domain, i);
    }
    return NULL;
}
