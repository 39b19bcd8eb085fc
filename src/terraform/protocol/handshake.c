/* Splits a plugin's handshake into its fields, and checks that we can connect to it. */
#include "terraform/protocol/handshake.h"

#include <gio/gio.h>
#include <sys/un.h>

enum {
    FIELD_CORE_VERSION,
    FIELD_PROTOCOL,
    FIELD_NETWORK,
    FIELD_ADDRESS,
    FIELD_TRANSPORT,
    FIELD_CERTIFICATE,
};

static char *refuse(const char *line, const char *why, GError **error)
{
    g_autofree char *escaped = g_strescape(line, NULL);

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "%s: \"%.200s\"", why, escaped);
    return NULL;
}

char *handshake_parse(const char *line, int *protocol, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(line, "|", -1);
    guint64 number = 0;

    if (g_strv_length(fields) <= FIELD_TRANSPORT || !g_str_equal(fields[FIELD_CORE_VERSION], "1"))
        return refuse(line, "its first line is not a plugin's handshake", error);
    if (!g_ascii_string_to_unsigned(fields[FIELD_PROTOCOL], 10, 5, 6, &number, NULL) ||
        !g_str_equal(fields[FIELD_TRANSPORT], "grpc"))
        return refuse(line, "it speaks neither plugin protocol 5 nor 6", error);
    if (!g_str_equal(fields[FIELD_NETWORK], "unix") || *fields[FIELD_ADDRESS] == '\0' ||
        strlen(fields[FIELD_ADDRESS]) >= sizeof((struct sockaddr_un){ 0 }.sun_path))
        return refuse(line, "it does not listen on a Unix socket", error);
    if (fields[FIELD_CERTIFICATE] && *fields[FIELD_CERTIFICATE])
        return refuse(line, "it demands TLS", error);

    *protocol = (int)number;
    return g_strdup(fields[FIELD_ADDRESS]);
}
