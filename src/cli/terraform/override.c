/* Swaps a peer's files for ours and back, under one provider address. `init` is never run:
 * offline, it would fail on any other provider. */
#include "cli/terraform/override.h"

#include "cli/terraform/configuration.h"
#include "cli/terraform/provider-program.h"

#include <glib/gstdio.h>
#include <string.h>

#define PROJECT_FOLDER "terraform.d"

/* The parts of "plugins/HOST/NAMESPACE/TYPE", and of the paths like it. */
#define SLOT_DEPTH 4

#if defined(__x86_64__)
#define NATIVE_PLATFORM "linux_amd64"
#elif defined(__aarch64__)
#define NATIVE_PLATFORM "linux_arm64"
#elif defined(__i386__)
#define NATIVE_PLATFORM "linux_386"
#elif defined(__arm__)
#define NATIVE_PLATFORM "linux_arm"
#elif defined(__powerpc64__)
#define NATIVE_PLATFORM "linux_ppc64le"
#elif defined(__s390x__)
#define NATIVE_PLATFORM "linux_s390x"
#elif defined(__riscv)
#define NATIVE_PLATFORM "linux_riscv64"
#else
#define NATIVE_PLATFORM "linux_amd64" /* neither program is released for others */
#endif

/* The mirror is committed, so it serves teammates' machines too. */
static const char *const mirror_platforms[] = { NATIVE_PLATFORM, "linux_amd64", "linux_arm64" };

Slot *slot_new(const UpstreamProvider *peer, const char *registry)
{
    Slot *slot = g_new0(Slot, 1);
    slot->peer = peer;
    slot->address = g_build_filename(registry, peer->source, NULL);
    slot->hash = launcher_hash(peer->type);
    slot->mirror = g_build_filename(PROJECT_FOLDER, "plugins", slot->address, NULL);
    slot->record = g_build_filename(PROJECT_FOLDER, "guestip", slot->address, NULL);
    slot->saved_entry = g_build_filename(slot->record, "lock-entry", NULL);
    slot->saved_mirror = g_build_filename(slot->record, "mirror", NULL);
    slot->installed = g_build_filename(project_data_folder(), "providers", slot->address, NULL);
    slot->saved_installed = g_build_filename(project_data_folder(), "guestip", slot->address, NULL);
    return slot;
}

void slot_free(Slot *slot)
{
    g_free(slot->address);
    g_free(slot->hash);
    g_free(slot->mirror);
    g_free(slot->record);
    g_free(slot->saved_entry);
    g_free(slot->saved_mirror);
    g_free(slot->installed);
    g_free(slot->saved_installed);
    g_free(slot);
}

static void go_up(char **path)
{
    g_autofree char *child = *path;
    *path = g_path_get_dirname(child);
}

static void refuse_links(const char *path, unsigned n_parents, Problems *problems)
{
    g_autofree char *folder = g_strdup(path);
    for (unsigned i = 0; i <= n_parents; i++, go_up(&folder)) {
        if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
            problems_refuse(problems, NULL,
                            "%s is a symbolic link, so other projects may share what is in it: "
                            "make it a folder",
                            folder);
    }
}

void slot_check(const Slot *slot, Problems *problems)
{
    refuse_links(slot->mirror, SLOT_DEPTH, problems);
    refuse_links(slot->saved_entry, SLOT_DEPTH, problems);
    refuse_links(slot->installed, SLOT_DEPTH - 1, problems);
    refuse_links(slot->saved_installed, SLOT_DEPTH - 1, problems);
}

static char *launcher_path(const Slot *slot, const char *folder, const char *version,
                           const char *platform)
{
    g_autofree char *name = launcher_name(slot->peer->type);
    return g_build_filename(folder, version, platform, name, NULL);
}

typedef enum {
    HOLDS_LAUNCHER = 1 << 0, /* at the wanted version */
    HOLDS_OTHER_LAUNCHER = 1 << 1,
    HOLDS_PEER = 1 << 2, /* or anything else that is not ours */
} Holds;

/* What a folder of versions holds. */
static unsigned survey(const Slot *slot, const char *folder, const char *wanted)
{
    unsigned holds = 0;
    g_autoptr(GDir) versions = g_dir_open(folder, 0, NULL);
    for (const char *version = NULL; versions && (version = g_dir_read_name(versions));) {
        g_autofree char *path = launcher_path(slot, folder, version, NATIVE_PLATFORM);
        if (!path_holds(path, launcher_text))
            holds |= HOLDS_PEER;
        else
            holds |= g_strcmp0(version, wanted) == 0 ? HOLDS_LAUNCHER : HOLDS_OTHER_LAUNCHER;
    }
    return holds;
}

bool slot_is_taken(const Slot *slot, const LockFile *lock)
{
    return path_exists(slot->saved_entry) || path_exists(slot->saved_installed) ||
           lock_file_has_hash(lock, slot->address, slot->hash);
}

/* Leaves the folder missing, or with only our launcher at that version. */
static void clear_the_way(const Slot *slot, const char *folder, const char *saved,
                          const char *version, Transaction *transaction)
{
    const unsigned holds = survey(slot, folder, version);
    if (holds & HOLDS_PEER)
        transaction_move(transaction, folder, saved);
    else if (holds & HOLDS_OTHER_LAUNCHER)
        transaction_remove(transaction, folder);
}

static void save_lock_entry(const Slot *slot, const LockFile *lock, Transaction *transaction)
{
    const bool is_peers =
        lock_file_find(lock, slot->address) && !lock_file_has_hash(lock, slot->address, slot->hash);
    g_autofree char *entry = lock_file_entry_text(lock, slot->address);
    if (is_peers || !path_exists(slot->saved_entry))
        transaction_write(transaction, slot->saved_entry, is_peers ? entry : "", false);
}

void slot_take(const Slot *slot, const char *version, bool install, LockFile *lock,
               Transaction *transaction)
{
    save_lock_entry(slot, lock, transaction);

    /* First, while its links into the mirror still show whose it is. */
    clear_the_way(slot, slot->installed, slot->saved_installed, version, transaction);
    clear_the_way(slot, slot->mirror, slot->saved_mirror, version, transaction);
    for (size_t i = 0; i < G_N_ELEMENTS(mirror_platforms); i++) {
        g_autofree char *path = launcher_path(slot, slot->mirror, version, mirror_platforms[i]);
        transaction_write(transaction, path, launcher_text, true);
    }
    if (!install)
        return;

    g_autofree char *path = launcher_path(slot, slot->installed, version, NATIVE_PLATFORM);
    transaction_write(transaction, path, launcher_text, true);
    lock_file_pin(lock, slot->address, version, slot->hash);
}

/* What someone has since put in our place stays. */
static void put_back(const Slot *slot, const char *folder, const char *saved,
                     Transaction *transaction)
{
    const unsigned holds = survey(slot, folder, NULL);
    if (holds == HOLDS_PEER)
        return;
    if (path_exists(saved))
        transaction_move(transaction, saved, folder);
    else if (!(holds & HOLDS_PEER))
        transaction_remove(transaction, folder);
}

void slot_give_back(const Slot *slot, LockFile *lock, Transaction *transaction)
{
    if (lock_file_has_hash(lock, slot->address, slot->hash)) {
        g_autofree char *entry = NULL;
        g_file_get_contents(slot->saved_entry, &entry, NULL, NULL);
        lock_file_replace(lock, slot->address, entry ? g_strchomp(entry) : "");
    }

    put_back(slot, slot->installed, slot->saved_installed, transaction);
    put_back(slot, slot->mirror, slot->saved_mirror, transaction);
    transaction_remove(transaction, slot->saved_installed);
    transaction_remove(transaction, slot->saved_entry);
}

void slot_tidy(const Slot *slot)
{
    const char *const paths[] = { slot->mirror, slot->record, slot->installed,
                                  slot->saved_installed };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *folder = g_strdup(paths[i]);
        for (unsigned depth = 0; depth <= SLOT_DEPTH; depth++, go_up(&folder))
            g_rmdir(folder);
    }
}
