/* A dependency lock file, kept as its text and parsed again after each edit. */
#include "cli/terraform/lock-file.h"

#include <string.h>

struct LockFile {
    char *path;
    char *text;
    HclNode *root; /* NULL until there is a file or an edit */
    const char *newline;
    bool is_edited;
};

LockFile *lock_file_load(const char *path, Problems *problems)
{
    LockFile *lock = g_new0(LockFile, 1);
    lock->path = g_strdup(path);
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        problems_refuse(problems, NULL,
                        "%s is a symbolic link, so other projects may share it: make it a copy",
                        path);
    else if (path_exists(path))
        lock->root = problems_read(problems, path, &lock->text);

    if (!lock->text)
        lock->text = g_strdup("# Started by `guestip terraform use`, and kept up by `init`.\n");
    lock->newline = strstr(lock->text, "\r\n") ? "\r\n" : "\n";
    return lock;
}

void lock_file_free(LockFile *lock)
{
    g_clear_pointer(&lock->root, hcl_node_free);
    g_free(lock->text);
    g_free(lock->path);
    g_free(lock);
}

void lock_file_save(const LockFile *lock, FileTransaction *transaction)
{
    if (lock->is_edited && hcl_node_member(lock->root, "provider"))
        transaction_write(transaction, lock->path, lock->text, false);
    else if (lock->is_edited)
        transaction_remove(transaction, lock->path);
}

GStrv lock_file_addresses(const LockFile *lock)
{
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    g_autoptr(GPtrArray) entries = hcl_node_members(lock->root, "provider");
    for (size_t i = 0; i < entries->len; i++) {
        const HclNode *body = hcl_node_member(entries->pdata[i], NULL);
        if (body)
            g_strv_builder_add(addresses, body->key);
    }
    return g_strv_builder_end(addresses);
}

static const HclNode *find_entry(const LockFile *lock, const char *address)
{
    g_autoptr(GPtrArray) entries = hcl_node_members(lock->root, "provider");
    for (size_t i = 0; i < entries->len; i++) {
        if (hcl_node_member(entries->pdata[i], address))
            return entries->pdata[i];
    }
    return NULL;
}

static const HclNode *find_argument(const LockFile *lock, const char *address, const char *name)
{
    return hcl_node_member(hcl_node_member(find_entry(lock, address), address), name);
}

const char *lock_file_version(const LockFile *lock, const char *address)
{
    const HclNode *version = find_argument(lock, address, "version");
    return version ? version->text : NULL;
}

/* Returns the nodes of the strings in the entry's list of hashes. */
static GPtrArray *find_hashes(const LockFile *lock, const char *address)
{
    GPtrArray *hashes = g_ptr_array_new();
    const HclNode *list = find_argument(lock, address, "hashes");
    for (size_t i = 0; list && list->kind == HCL_LIST && i < list->children->len; i++) {
        HclNode *item = list->children->pdata[i];
        if (item->kind == HCL_STRING)
            g_ptr_array_add(hashes, item);
    }
    return hashes;
}

static gboolean has_text(const void *node, const void *text)
{
    return strcmp(((const HclNode *)node)->text, text) == 0;
}

unsigned lock_file_count_hashes(const LockFile *lock, const char *address)
{
    g_autoptr(GPtrArray) hashes = find_hashes(lock, address);
    return hashes->len;
}

bool lock_file_has_hash(const LockFile *lock, const char *address, const char *hash)
{
    g_autoptr(GPtrArray) hashes = find_hashes(lock, address);
    return g_ptr_array_find_with_equal_func(hashes, hash, has_text, NULL);
}

bool lock_file_accepts(const LockFile *lock, const char *address, const char *hash)
{
    return lock_file_count_hashes(lock, address) == 0 || lock_file_has_hash(lock, address, hash);
}

/* Puts text in place of the bytes from start to end, unless the file would then be malformed. */
static bool splice(LockFile *lock, size_t start, size_t end, const char *text)
{
    g_autofree char *before = g_strndup(lock->text, start);
    g_autofree char *edited = g_strconcat(before, text, lock->text + end, NULL);
    HclNode *root = hcl_parse(lock->path, edited, NULL);
    if (!root)
        return false;

    g_clear_pointer(&lock->root, hcl_node_free);
    g_free(lock->text);
    lock->root = root;
    lock->text = g_steal_pointer(&edited);
    lock->is_edited = true;
    return true;
}

/* The list stays sorted and laid out as `init` writes it, so that `init` has nothing to change. */
void lock_file_add_hash(LockFile *lock, const char *address, const char *hash)
{
    if (lock_file_accepts(lock, address, hash))
        return;

    g_autoptr(GPtrArray) hashes = find_hashes(lock, address);
    for (size_t i = 0; i < hashes->len; i++) {
        const HclNode *next = hashes->pdata[i];
        if (strcmp(hash, next->text) < 0) {
            g_autofree char *item = g_strdup_printf("\"%s\",%s    ", hash, lock->newline);
            splice(lock, next->start, next->start, item);
            return;
        }
    }

    const HclNode *last = hashes->pdata[hashes->len - 1];
    g_autofree char *item = g_strdup_printf(",%s    \"%s\"", lock->newline, hash);
    splice(lock, last->end, last->end, item);
}

void lock_file_remove_hash(LockFile *lock, const char *address, const char *hash)
{
    g_autoptr(GPtrArray) hashes = find_hashes(lock, address);
    unsigned i = 0;
    if (hashes->len < 2 || !g_ptr_array_find_with_equal_func(hashes, hash, has_text, &i))
        return;

    const HclNode *const *items = (const HclNode *const *)hashes->pdata;
    if (i + 1 < hashes->len)
        splice(lock, items[i]->start, items[i + 1]->start, "");
    else
        splice(lock, items[i - 1]->end, items[i]->end, "");
}

static char *text_of(const LockFile *lock, const HclNode *member)
{
    if (!member)
        return g_strdup("");
    return g_strchomp(g_strndup(lock->text + member->start, member->end - member->start));
}

char *lock_file_entry_text(const LockFile *lock, const char *address)
{
    return text_of(lock, find_entry(lock, address));
}

/* Removes the entry, together with the line ends that append_entry() puts around one. */
static bool remove_entry(LockFile *lock, const HclNode *entry)
{
    const size_t length = strlen(lock->newline);
    size_t start = entry->start;
    size_t end = entry->end;
    if (start >= length && g_str_has_prefix(lock->text + start - length, lock->newline))
        start -= length;
    if (g_str_has_prefix(lock->text + end, lock->newline))
        end += length;
    return splice(lock, start, end, "");
}

static bool append_entry(LockFile *lock, const char *text)
{
    const size_t end = strlen(lock->text);
    g_autofree char *lines = g_strconcat(lock->newline, text, lock->newline, NULL);
    return splice(lock, end, end, lines);
}

bool lock_file_set_entry(LockFile *lock, const char *address, const char *text)
{
    const HclNode *entry = find_entry(lock, address);
    if (!entry)
        return !*text || append_entry(lock, text);
    return *text ? splice(lock, entry->start, entry->end, text) : remove_entry(lock, entry);
}

void lock_file_pin(LockFile *lock, const char *address, const char *version, const char *hash)
{
    g_autofree char *constraints = text_of(lock, find_argument(lock, address, "constraints"));

    g_autoptr(GString) entry = g_string_new(NULL);
    g_string_printf(entry, "provider \"%s\" {\n", address);
    if (*constraints)
        g_string_append_printf(entry, "  version     = \"%s\"\n  %s\n", version, constraints);
    else
        g_string_append_printf(entry, "  version = \"%s\"\n", version);
    g_string_append_printf(entry, "  hashes = [\n    \"%s\",\n  ]\n}", hash);
    g_string_replace(entry, "\n", lock->newline, 0);
    lock_file_set_entry(lock, address, entry->str);
}
