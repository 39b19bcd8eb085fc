/* Chooses the names in a list of hosts. Whoever made a VM chose its name, so a name such as "*"
 * must not be able to stand for another host. */
#include "cli/output/host-entries.h"

#include "cli/print.h"

#include <string.h>

static char *safe_name(const Format *format, const char *name)
{
    GString *out = g_string_new(NULL);
    for (const char *c = name; *c; c = g_utf8_next_char(c)) {
        const gunichar character = g_utf8_get_char(c);
        const bool looks_like_option = c == name && character == '-';
        const bool allowed = format->allows_in_name(character) && !looks_like_option;
        g_string_append_unichar(out, allowed ? character : '_');
    }
    if (out->len == 0)
        g_string_append_c(out, '_');
    return g_string_free(out, false);
}

/* Counts one more use of a name, and returns 1 for the first use, 2 for the second, and so on.
 * Resolvers ignore letter case, so this does too. */
static unsigned take_name(GHashTable *taken, const char *name)
{
    char *key = g_ascii_strdown(name, -1);
    const unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(taken, key)) + 1;
    g_hash_table_insert(taken, key, GUINT_TO_POINTER(place));
    return place;
}

static bool is_taken(GHashTable *taken, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    return g_hash_table_contains(taken, key);
}

static void keep_name_if_possible(HostEntry *entry, const Format *format, GHashTable *taken)
{
    const char *name = guestip_result_get_host_name(entry->result);
    g_autofree char *safe = safe_name(format, name);
    if (strcmp(safe, name) == 0 && !is_taken(taken, name)) {
        take_name(taken, name);
        entry->name = g_steal_pointer(&safe);
    }
}

static void rename_entry(HostEntry *entry, const Format *format, GHashTable *taken)
{
    const char *name = guestip_result_get_host_name(entry->result);
    g_autofree char *safe = safe_name(format, name);

    while (!entry->name) {
        const unsigned place = take_name(taken, safe);
        g_autofree char *numbered = g_strdup_printf("%s-%u", safe, place);
        if (place == 1)
            entry->name = g_strdup(safe);
        else if (take_name(taken, numbered) == 1)
            entry->name = g_steal_pointer(&numbered);
    }

    g_autofree char *shown = guestip_printable(name);
    print_message("%s: warning: written as '%s', because %s", shown, entry->name,
                  strcmp(safe, name) == 0 ? "another VM has the same name"
                                          : "this format cannot hold its name safely");
}

/* Returns the result's jump host, or NULL if it has none that is safe to write. ssh passes a
 * jump host to a shell. */
static const char *safe_jump_host(const GuestipResult *result)
{
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-@:[]";

    const char *jump_host = guestip_result_get_jump_host(result);
    if (!jump_host || (jump_host[0] != '-' && strspn(jump_host, allowed) == strlen(jump_host)))
        return jump_host;

    g_autofree char *name = guestip_printable(guestip_result_get_name(result));
    g_autofree char *shown = guestip_printable(jump_host);
    print_message("%s: warning: its jump host '%s' cannot be written safely, and is left out", name,
                  shown);
    return NULL;
}

void host_entries_append(GString *out, const Format *format, const GPtrArray *results)
{
    g_autofree HostEntry *entries = g_new0(HostEntry, results->len + 1);
    size_t count = 0;
    for (size_t i = 0; i < results->len; i++) {
        const GuestipResult *result = results->pdata[i];
        if (guestip_result_get_status(result) == GUESTIP_STATUS_READY)
            entries[count++] = (HostEntry){ .result = result, .jump_host = safe_jump_host(result) };
    }

    /* All names that can stay are taken first, so that a changed name never displaces a real
     * one. */
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++)
        keep_name_if_possible(&entries[i], format, taken);
    for (size_t i = 0; i < count; i++) {
        if (!entries[i].name)
            rename_entry(&entries[i], format, taken);
    }

    format->append_entries(out, entries, count);
    for (size_t i = 0; i < count; i++)
        g_free(entries[i].name);
}
