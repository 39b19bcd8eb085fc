/* Changes to files that are kept all together or not at all. Nothing is deleted before the end.
 * Whatever is replaced or removed is first renamed to a backup, so that each step can be
 * reversed. */
#include "cli/terraform/transaction.h"

#include "cli/terraform/paths.h"

#include <errno.h>
#include <ftw.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define MAX_OPEN_FOLDERS 16

/* One file or folder that the transaction has made or moved. */
typedef struct {
    char *path;         /* where it is now */
    char *origin;       /* where it was; NULL if it is new */
    bool is_backup;     /* it is deleted once all steps have succeeded */
    unsigned n_parents; /* how many folders above `origin` to remove if they end up empty */
} Step;

struct FileTransaction {
    GArray *steps;
    GError *error;
};

static void step_clear(void *data)
{
    Step *step = data;
    g_free(step->path);
    g_free(step->origin);
}

FileTransaction *transaction_new(void)
{
    FileTransaction *transaction = g_new0(FileTransaction, 1);
    transaction->steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(transaction->steps, step_clear);
    return transaction;
}

bool transaction_is_empty(const FileTransaction *transaction)
{
    return transaction->steps->len == 0;
}

static Step *add_step(FileTransaction *transaction, const char *path, const char *origin,
                      bool is_backup)
{
    const Step step = { g_strdup(path), g_strdup(origin), is_backup, 0 };
    g_array_append_val(transaction->steps, step);
    return &g_array_index(transaction->steps, Step, transaction->steps->len - 1);
}

/* Takes the result of a system call, and records errno as the transaction's error if the call
 * failed. */
static bool succeeded(FileTransaction *transaction, int result, const char *verb, const char *path)
{
    const int code = errno;
    if (result != 0)
        g_set_error(&transaction->error, G_FILE_ERROR, g_file_error_from_errno(code),
                    "cannot %s %s: %s", verb, path, g_strerror(code));
    return result == 0;
}

static void make_parent(FileTransaction *transaction, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (transaction->error || g_file_test(parent, G_FILE_TEST_IS_DIR))
        return;

    make_parent(transaction, parent);
    if (!transaction->error && succeeded(transaction, g_mkdir(parent, 0777), "create", parent))
        add_step(transaction, parent, NULL, false);
}

void transaction_prune(FileTransaction *transaction, const char *path, unsigned n_parents)
{
    if (transaction->error || !path_exists(path))
        return;

    g_autofree char *aside = g_strdup_printf("%s.guestip-%08x", path, g_random_int());
    if (succeeded(transaction, g_rename(path, aside), "replace", path))
        add_step(transaction, aside, path, true)->n_parents = n_parents;
}

void transaction_remove(FileTransaction *transaction, const char *path)
{
    transaction_prune(transaction, path, 0);
}

/* Frees the path for a new file, and makes the folders above it. */
static bool make_room(FileTransaction *transaction, const char *path)
{
    transaction_remove(transaction, path);
    make_parent(transaction, path);
    return !transaction->error;
}

void transaction_write(FileTransaction *transaction, const char *path, const char *text,
                       bool executable)
{
    if (path_holds(path, text) && (!executable || g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
        return;

    GStatBuf old;
    const bool keeps_mode = !executable && g_lstat(path, &old) == 0 && S_ISREG(old.st_mode);
    if (!make_room(transaction, path) ||
        !g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                  executable ? 0777 : 0666, &transaction->error))
        return;

    add_step(transaction, path, NULL, false);
    if (keeps_mode)
        succeeded(transaction, g_chmod(path, old.st_mode & 0777), "set the mode of", path);
}

void transaction_link(FileTransaction *transaction, const char *path, const char *target)
{
    g_autofree char *old_target = g_file_read_link(path, NULL);
    if (g_strcmp0(old_target, target) != 0 && make_room(transaction, path) &&
        succeeded(transaction, symlink(target, path), "create", path))
        add_step(transaction, path, NULL, false);
}

void transaction_copy(FileTransaction *transaction, const char *from, const char *to)
{
    if (!make_room(transaction, to))
        return;

    /* Without this, GIO loads the desktop's modules, which may not fit the GLib that the
     * portable archive brings. */
    g_setenv("GIO_USE_VFS", "local", true);

    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);
    if (!g_file_copy(source, target, G_FILE_COPY_NONE, NULL, NULL, NULL, &transaction->error))
        g_prefix_error(&transaction->error, "cannot copy %s: ", from);
    if (path_exists(to))
        add_step(transaction, to, NULL, false);
}

void transaction_move(FileTransaction *transaction, const char *from, const char *to,
                      unsigned n_parents)
{
    if (path_exists(from) && make_room(transaction, to) &&
        succeeded(transaction, g_rename(from, to), "move", from))
        add_step(transaction, to, from, false)->n_parents = n_parents;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return g_remove(path);
}

static void remove_empty_parents(const char *path, unsigned n_parents)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (n_parents > 0 && g_rmdir(parent) == 0)
        remove_empty_parents(parent, n_parents - 1);
}

static void delete_backups(const FileTransaction *transaction)
{
    for (size_t i = 0; i < transaction->steps->len; i++) {
        const Step *step = &g_array_index(transaction->steps, Step, i);
        if (step->is_backup)
            nftw(step->path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        if (step->origin)
            remove_empty_parents(step->origin, step->n_parents);
    }
}

static void roll_back(FileTransaction *transaction)
{
    for (size_t i = transaction->steps->len; i-- > 0;) {
        const Step *step = &g_array_index(transaction->steps, Step, i);
        if ((step->origin ? g_rename(step->path, step->origin) : g_remove(step->path)) != 0)
            g_prefix_error(&transaction->error, "%s is left over, after this: ", step->path);
    }
}

bool transaction_finish(FileTransaction *transaction, GError **error)
{
    const bool ok = !transaction->error;
    if (ok) {
        delete_backups(transaction);
    } else {
        roll_back(transaction);
        g_propagate_error(error, transaction->error);
    }
    g_array_unref(transaction->steps);
    g_free(transaction);
    return ok;
}

void transaction_cancel(FileTransaction *transaction)
{
    if (!transaction->error)
        g_set_error(&transaction->error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "cancelled");
    transaction_finish(transaction, NULL);
}
