/* The project's dependency lock file. Editing one entry leaves every other byte as it is. */
#include "cli/terraform/lock-file.h"

#include <string.h>

struct LockFile {
    char *text;
    const char *newline;
    GPtrArray *entries;       /* of Node: the `provider` blocks, in order */
    Node *root;               /* owns them; NULL if there is no file */
    GHashTable *replacements; /* such a Node to its new text */
    GString *additions;
};

LockFile *lock_file_load(Problems *problems)
{
    LockFile *lock = g_new0(LockFile, 1);
    if (g_file_test(LOCK_FILE, G_FILE_TEST_IS_SYMLINK))
        problems_refuse(problems, NULL,
                        LOCK_FILE " is a symbolic link, so other projects may share it: "
                                  "make it a copy");
    else if (g_file_test(LOCK_FILE, G_FILE_TEST_EXISTS))
        lock->root = problems_read(problems, LOCK_FILE, &lock->text);
    if (!lock->text)
        lock->text = g_strdup("# Started by `guestip terraform use`, and kept up by `init`.\n");

    lock->newline = strstr(lock->text, "\r\n") ? "\r\n" : "\n";
    lock->entries = node_members(lock->root, "provider");
    lock->replacements = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    lock->additions = g_string_new(NULL);
    return lock;
}

void lock_file_free(LockFile *lock)
{
    g_string_free(lock->additions, true);
    g_hash_table_unref(lock->replacements);
    g_ptr_array_unref(lock->entries);
    g_clear_pointer(&lock->root, node_free);
    g_free(lock->text);
    g_free(lock);
}

static Node *find_entry(const LockFile *lock, const char *address)
{
    for (size_t i = 0; i < lock->entries->len; i++) {
        if (node_member(lock->entries->pdata[i], address))
            return lock->entries->pdata[i];
    }
    return NULL;
}

const Node *lock_file_find(const LockFile *lock, const char *address)
{
    return node_member(find_entry(lock, address), address);
}

static char *text_of(const LockFile *lock, const Node *member)
{
    if (!member)
        return g_strdup("");
    return g_strchomp(g_strndup(lock->text + member->start, member->end - member->start));
}

char *lock_file_entry_text(const LockFile *lock, const char *address)
{
    return text_of(lock, find_entry(lock, address));
}

bool lock_file_has_hash(const LockFile *lock, const char *address, const char *hash)
{
    const Node *hashes = node_member(lock_file_find(lock, address), "hashes");
    for (size_t i = 0; hashes && i < hashes->children->len; i++) {
        const Node *item = hashes->children->pdata[i];
        if (g_strcmp0(item->text, hash) == 0)
            return true;
    }
    return false;
}

void lock_file_pin(LockFile *lock, const char *address, const char *version, const char *hash)
{
    const Node *body = lock_file_find(lock, address);
    g_autofree char *constraints = text_of(lock, node_member(body, "constraints"));

    /* Laid out as `init` does, which then finds nothing to rewrite. */
    g_autoptr(GString) entry = g_string_new(NULL);
    g_string_printf(entry, "provider \"%s\" {\n", address);
    if (*constraints)
        g_string_append_printf(entry, "  version     = \"%s\"\n  %s\n", version, constraints);
    else
        g_string_append_printf(entry, "  version = \"%s\"\n", version);
    g_string_append_printf(entry, "  hashes = [\n    \"%s\",\n  ]\n}", hash);
    g_string_replace(entry, "\n", lock->newline, 0);

    if (body)
        lock_file_replace(lock, address, entry->str);
    else
        g_string_append_printf(lock->additions, "%s%s%s", lock->newline, entry->str, lock->newline);
}

void lock_file_replace(LockFile *lock, const char *address, const char *text)
{
    g_hash_table_insert(lock->replacements, find_entry(lock, address), g_strdup(text));
}

/* Drops the line ends that lock_file_pin() puts around an entry. Returns the new end. */
static size_t close_gap(const LockFile *lock, GString *out, size_t end)
{
    const size_t length = strlen(lock->newline);
    if (out->len >= length && strcmp(out->str + out->len - length, lock->newline) == 0)
        g_string_truncate(out, out->len - length);
    return strncmp(lock->text + end, lock->newline, length) == 0 ? end + length : end;
}

char *lock_file_to_text(const LockFile *lock)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool has_entry = lock->additions->len > 0;
    size_t copied = 0;

    for (size_t i = 0; i < lock->entries->len; i++) {
        const Node *entry = lock->entries->pdata[i];
        const char *replacement = g_hash_table_lookup(lock->replacements, entry);
        has_entry |= !replacement || *replacement;
        if (!replacement)
            continue;

        g_string_append_len(out, lock->text + copied, (gssize)(entry->start - copied));
        g_string_append(out, replacement);
        copied = *replacement ? entry->end : close_gap(lock, out, entry->end);
    }
    return has_entry ? g_strconcat(out->str, lock->text + copied, lock->additions->str, NULL)
                     : NULL;
}
