/* Parses DHCP (RFC 2131, RFC 2132), with the IPv4 and UDP headers before it. Checksums are not
 * checked, because on a virtual device they are often not filled in yet. */
#include "wire/protocols.h"

#include <net/if_arp.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

enum {
    BOOT_REQUEST = 1,
    BOOT_REPLY = 2,
    MAGIC_COOKIE = 0x63825363,
};

enum {
    OPTION_PAD = 0,
    OPTION_SUBNET_MASK = 1,
    OPTION_REQUESTED_ADDRESS = 50,
    OPTION_LEASE_TIME = 51,
    OPTION_OVERLOAD = 52,
    OPTION_MESSAGE_TYPE = 53,
    OPTION_VENDOR_CLASS = 60,
    OPTION_END = 255,
};

enum {
    OVERLOAD_FILE = 1,
    OVERLOAD_SERVER_NAME = 2,
};

enum {
    DHCP_DISCOVER = 1,
    DHCP_REQUEST = 3,
    DHCP_DECLINE = 4,
    DHCP_ACK = 5,
    DHCP_NAK = 6,
    DHCP_RELEASE = 7,
};

/* The numbers in Header and Options are in network byte order. */
typedef struct {
    uint8_t operation;
    uint8_t hardware_type;
    uint8_t hardware_size;
    uint8_t hops;
    uint32_t transaction;
    uint16_t seconds;
    uint16_t flags;
    uint32_t client_address;
    uint32_t your_address;
    uint32_t server_address;
    uint32_t relay_address;
    uint8_t client_mac[16];
    uint8_t server_name[64];
    uint8_t file[128];
    uint32_t cookie;
} Header;

G_STATIC_ASSERT(sizeof(Header) == 240 && offsetof(Header, client_mac) == DHCP_CLIENT_MAC_OFFSET);

typedef struct {
    uint8_t message_type;
    uint8_t overload;
    uint32_t subnet_mask;
    uint32_t requested_address;
    uint32_t lease_time;
    bool is_firmware;
} Options;

static bool read_udp_payload(Bytes packet, int port, Bytes *payload)
{
    struct iphdr ip;
    struct udphdr udp;

    if (!ipv4_read_header(&packet, IPPROTO_UDP, &ip) || !bytes_read(&packet, &udp, sizeof udp) ||
        g_ntohs(udp.dest) != port)
        return false;

    const size_t udp_size = g_ntohs(udp.len);
    return udp_size >= sizeof udp && bytes_take(&packet, udp_size - sizeof udp, payload);
}

/* Whether a DHCP vendor class is that of firmware which boots from the network. PXE and UEFI's HTTP
 * boot prescribe the first two prefixes, and iPXE and GRUB send them too. */
static bool names_firmware(Bytes vendor_class)
{
    static const char *const prefixes[] = { "PXEClient", "HTTPClient", "Etherboot", "U-Boot" };

    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        Bytes rest = vendor_class;
        Bytes start;
        if (bytes_take(&rest, strlen(prefixes[i]), &start) &&
            memcmp(start.data, prefixes[i], start.size) == 0)
            return true;
    }
    return false;
}

static bool read_option(uint8_t code, Bytes value, Options *options)
{
    switch (code) {
    case OPTION_MESSAGE_TYPE:
        return bytes_read(&value, &options->message_type, sizeof options->message_type);
    case OPTION_OVERLOAD:
        return bytes_read(&value, &options->overload, sizeof options->overload);
    case OPTION_SUBNET_MASK:
        return bytes_read(&value, &options->subnet_mask, sizeof options->subnet_mask);
    case OPTION_REQUESTED_ADDRESS:
        return bytes_read(&value, &options->requested_address, sizeof options->requested_address);
    case OPTION_LEASE_TIME:
        return bytes_read(&value, &options->lease_time, sizeof options->lease_time);
    case OPTION_VENDOR_CLASS:
        options->is_firmware = names_firmware(value);
        return true;
    default:
        return true;
    }
}

static bool read_options(Bytes field, Options *options)
{
    uint8_t code = 0;

    while (bytes_read(&field, &code, sizeof code) && code != OPTION_END) {
        uint8_t size = 0;
        Bytes value;

        if (code == OPTION_PAD)
            continue;
        if (!bytes_read(&field, &size, sizeof size) || !bytes_take(&field, size, &value) ||
            !read_option(code, value, options))
            return false;
    }
    return true;
}

/* A sender that is short of room goes on in two fields of the header. */
static bool read_all_options(Bytes rest, const Header *header, Options *options)
{
    if (!read_options(rest, options))
        return false;

    const uint8_t overload = options->overload;
    if ((overload & OVERLOAD_FILE) &&
        !read_options((Bytes){ header->file, sizeof header->file }, options))
        return false;
    return !(overload & OVERLOAD_SERVER_NAME) ||
           read_options((Bytes){ header->server_name, sizeof header->server_name }, options);
}

static int prefix_of(uint32_t subnet_mask)
{
    const uint32_t host_bits = ~g_ntohl(subnet_mask);
    const bool contiguous = (host_bits & (host_bits + 1)) == 0;

    return subnet_mask && contiguous ? __builtin_popcount(subnet_mask) : PREFIX_UNKNOWN;
}

static bool read_client_message(const Header *header, const Options *options, FrameEvent *event)
{
    uint32_t address = 0;

    switch (options->message_type) {
    case DHCP_DISCOVER: /* With rapid commit, the server answers it with an ACK. */
        event->kind = FRAME_DHCP_REQUEST;
        break;
    case DHCP_REQUEST:
        event->kind = FRAME_DHCP_REQUEST;
        address = options->requested_address ? options->requested_address : header->client_address;
        break;
    case DHCP_DECLINE:
        event->kind = FRAME_DHCP_RELEASE;
        address = options->requested_address;
        break;
    case DHCP_RELEASE:
        event->kind = FRAME_DHCP_RELEASE;
        address = header->client_address;
        break;
    default:
        return false;
    }
    event->address = address_from_bytes(FAMILY_IPV4, &address);
    event->is_firmware = options->is_firmware;
    return true;
}

static bool read_server_message(const Header *header, const Options *options, FrameEvent *event)
{
    event->address = address_from_bytes(FAMILY_IPV4, &header->your_address);
    if (options->message_type == DHCP_NAK) {
        event->kind = FRAME_DHCP_NAK;
        return true;
    }

    event->kind = FRAME_DHCP_ACK;
    event->address.prefix = prefix_of(options->subnet_mask);
    event->lease_time = options->lease_time == UINT32_MAX ? 0 : g_ntohl(options->lease_time);

    /* An OFFER grants nothing. Nor does the ACK to an INFORM, which has no address. */
    return options->message_type == DHCP_ACK && !address_unusable_kind(&event->address);
}

static bool is_about(const Header *header, const Mac *mac)
{
    return g_ntohl(header->cookie) == MAGIC_COOKIE && header->hardware_type == ARPHRD_ETHER &&
           header->hardware_size == sizeof mac->bytes &&
           memcmp(header->client_mac, mac->bytes, sizeof mac->bytes) == 0;
}

bool dhcp_read(Bytes ipv4_packet, const Mac *mac, FrameDirection direction, FrameEvent *event)
{
    const bool from_client = direction == FROM_GUEST;
    Bytes message;
    Header header;
    Options options = { 0 };

    if (!read_udp_payload(ipv4_packet, from_client ? DHCP_SERVER_PORT : DHCP_CLIENT_PORT,
                          &message) ||
        !bytes_read(&message, &header, sizeof header) || !is_about(&header, mac) ||
        header.operation != (from_client ? BOOT_REQUEST : BOOT_REPLY) ||
        !read_all_options(message, &header, &options))
        return false;

    event->transaction = g_ntohl(header.transaction);
    return from_client ? read_client_message(&header, &options, event)
                       : read_server_message(&header, &options, event);
}
