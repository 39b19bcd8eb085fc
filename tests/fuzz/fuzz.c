/* What the fuzz targets share. */
#include "fuzz.h"

#include <string.h>

GStrv split_input(const uint8_t *data, size_t size, const char *separator)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    return g_strsplit(text, separator, -1);
}

void assert_printable_lines(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        g_assert_true(character == '\n' || !g_unichar_iscntrl(character));
        g_assert_cmpint(g_unichar_type(character), !=, G_UNICODE_FORMAT);
    }
}

void assert_printable(const char *text)
{
    g_assert_null(strchr(text, '\n'));
    assert_printable_lines(text);
}

void assert_explained(bool succeeded, GuestipError **error)
{
    g_assert_true(succeeded == (*error == NULL));
    if (*error)
        assert_printable(guestip_error_get_message(*error));
    g_clear_pointer(error, guestip_error_free);
}

void assert_sound_address(const Address *address)
{
    Address again;

    g_assert_true(address_parse(address_text(address).text, &again));
    g_assert_true(address_equal(address, &again));
    g_assert_cmpint(address->prefix, >=, PREFIX_UNKNOWN);
    g_assert_cmpint(address->prefix, <=, address_bits(address));
}

static void assert_sound_nics(const GPtrArray *nics)
{
    int previous = -1;

    for (guint i = 0; i < nics->len; i++) {
        const Nic *nic = nics->pdata[i];

        g_assert_cmpint(nic->index, >, previous);
        previous = nic->index;
        for (guint j = 0; j < nic->declared->len; j++)
            assert_sound_address(&g_array_index(nic->declared, Address, j));
    }
}

static void assert_utf8(void *text, void *unused)
{
    g_assert_true(!text || g_utf8_validate(text, -1, NULL));
}

void assert_sound_observation(const Observation *observation)
{
    assert_sound_nics(observation->nics);
    g_ptr_array_foreach(observation->warnings, assert_utf8, NULL);

    for (guint i = 0; i < observation->interfaces->len; i++) {
        const Interface *interface = observation->interfaces->pdata[i];

        assert_utf8(interface->name, NULL);
        for (guint j = 0; j < interface->addresses->len; j++)
            assert_sound_address(&g_array_index(interface->addresses, SeenAddress, j).address);
    }
    g_assert_true(observation_equal(observation, observation));
}
