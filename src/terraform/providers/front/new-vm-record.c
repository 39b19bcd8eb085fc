/* Writes and finds the records of VMs that no state has yet. A record's file name is PREFIX, a
 * digest of the configuration, a hyphen, and a digest of the VM's id. */
#include "terraform/providers/front/new-vm-record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "terraform/plugin/codec.h"
#include "terraform/providers/front/data-folder.h"
#include "terraform/providers/front/upstream-wait.h"

#define PREFIX "guestip-new-vm-"

struct NewVmRecord {
    FrontRequest *request;
    const TfValue *planned;
    char *config_digest; /* NULL if the front will not wait, and so needs no record */
    char *path;          /* of the file that we have locked, or NULL */
    int fd;
};

/* The digest includes the hypervisor's address, since on another hypervisor the same configuration
 * or id means another VM. */
static char *digest(const FrontRequest *request, const void *bytes, size_t length)
{
    g_autofree char *key =
        g_strdup_printf("%s %s", request->resource->added.name, request->hypervisor->address);

    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), bytes,
                                   length);
}

static char *digest_of_vm(const FrontRequest *request, const TfValue *state)
{
    const char *vm = request->resource->read_settings(state).vm ?: "";

    return digest(request, vm, strlen(vm));
}

/* Gives the paths of the records whose names match the glob pattern. */
static GStrv list_records(const char *pattern)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GDir) folder = g_dir_open(data_folder(), 0, NULL);

    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(data_folder(), name, NULL);

        if (g_pattern_match_simple(pattern, name))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

/* Locks a record whose writer has died, and gives its descriptor. Gives -1 if a process is still
 * waiting for that VM, or has just finished with it and removed the file. */
static int lock_abandoned(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 &&
        status.st_nlink > 0)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static void release(NewVmRecord *record)
{
    if (record->path)
        close(record->fd);
    g_clear_pointer(&record->path, g_free);
}

static void record_free(void *data)
{
    NewVmRecord *record = data;

    release(record);
    g_free(record->config_digest);
    g_free(record);
}

NewVmRecord *new_vm_record_new(FrontRequest *request, const TfValue *config, const TfValue *planned)
{
    NewVmRecord *record = g_new0(NewVmRecord, 1);
    g_autoptr(GBytes) packed = tf_value_to_msgpack(config);

    record->request = request;
    record->planned = planned;
    if (front_request_can_wait(request))
        record->config_digest =
            digest(request, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    return arena_take(request->arena, record, record_free);
}

void new_vm_record_remove(NewVmRecord *record)
{
    if (record->path)
        unlink(record->path);
    release(record);
}

/* Gives a value with the shape of `planned`, in which each unknown is replaced by that part of
 * `other`. The known parts are copied if keep_known is set, and are otherwise null. So one call
 * picks out what a record stores, and another joins a record with a later plan. */
static TfValue *merge_unknowns(const TfValue *planned, const TfValue *other, bool keep_known)
{
    if (tf_is_unknown(planned, NULL))
        return tf_value_copy(other);
    if (tf_is_known(planned, NULL))
        return keep_known ? tf_value_copy(planned) : NULL;

    TfValue *merged = tf_key(planned, NULL, 0) ? tf_value_new_object() : tf_value_new_list();
    for (size_t i = 0; i < tf_count(planned, NULL); i++) {
        const char *key = tf_key(planned, NULL, i);
        TfValue *item =
            merge_unknowns(tf_item(planned, NULL, i),
                           key ? tf_member(other, key) : tf_item(other, NULL, i), keep_known);

        if (key)
            tf_set_member(merged, key, item);
        else
            tf_append(merged, NULL, item);
    }
    return merged;
}

void new_vm_record_write(NewVmRecord *record, const Pb__ApplyReply *reply, const TfValue *state)
{
    if (!record->config_digest)
        return;

    g_autoptr(TfValue) content = tf_value_new_object();
    tf_set(content, "computed", merge_unknowns(record->planned, state, false));
    tf_set_bool(content, "legacy_type_system", reply->legacy_type_system);

    g_autoptr(GBytes) packed = tf_value_to_msgpack(content);
    const ssize_t size = (ssize_t)g_bytes_get_size(packed);
    g_autofree char *vm = digest_of_vm(record->request, state);
    g_autofree char *path =
        g_strdup_printf("%s/" PREFIX "%s-%s", data_folder(), record->config_digest, vm);

    record->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    record->path = record->fd >= 0 ? g_strdup(path) : NULL;
    if (record->fd < 0 || flock(record->fd, LOCK_EX) != 0 ||
        write(record->fd, g_bytes_get_data(packed, NULL), size) != size)
        g_printerr("[WARN] guestip cannot write %s: %s\n", path, g_strerror(errno));
}

/* Proxmox gives the id of a deleted VM to the next new one, but not its MACs. A VM with no NIC
 * cannot be recognised, and so is never taken over. */
static bool is_same_vm(const FrontedResource *resource, const TfValue *recorded,
                       const TfValue *found)
{
    const size_t count = tf_count(recorded, resource->nics);

    if (!resource->nic_mac)
        return true;
    for (size_t i = 0; i < count; i++) {
        const TfValue *mac = tf_get(tf_item(recorded, resource->nics, i), resource->nic_mac);

        if (!tf_is_empty(mac, NULL) &&
            tf_equivalent_any_case(mac,
                                   tf_get(tf_item(found, resource->nics, i), resource->nic_mac)))
            return true;
    }
    return false;
}

static TfValue *read_record(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    TfValue *content = NULL;

    if (g_file_get_contents(path, &bytes, &length, NULL))
        tf_value_from_foreign_msgpack(bytes, length, &content, NULL);
    return content;
}

/* Makes the reply to a create from the reply to a read. The caller adds the state. */
static Pb__ApplyReply *reply_from_read(FrontRequest *request, const Pb__StateReply *read,
                                       bool legacy_type_system)
{
    Pb__ApplyReply *reply = arena_message(request->arena, &pb__apply_reply__descriptor);

    reply->state = front_request_encode(request, NULL);
    reply->private_data = read->private_data;
    reply->identity = read->identity;
    reply->diagnostics = read->diagnostics;
    reply->n_diagnostics = read->n_diagnostics;
    reply->legacy_type_system = legacy_type_system;
    return reply;
}

static void warn_of_earlier_apply(FrontRequest *request, const TfValue *recorded, bool read_failed)
{
    tf_warning(request->call, NULL, "An earlier apply made this VM",
               "That apply was killed while it waited for VM %s. %s",
               request->resource->read_settings(recorded).vm ?: "",
               read_failed
                   ? "The VM could not be read, so it is in no state yet. Run this apply again "
                     "before you change the VM's configuration or destroy the project."
                   : "This one takes the VM over, instead of making another.");
}

/* Tries to take over the VM of the record that has just been locked. */
static bool recover_locked(NewVmRecord *record, const Pb__ChangeRequest *create,
                           Pb__ApplyReply **reply, TfValue **state, GError **error)
{
    FrontRequest *request = record->request;
    g_autoptr(TfValue) content = read_record(record->path);
    g_autoptr(TfValue) recorded =
        merge_unknowns(record->planned, tf_get(content, "computed"), true);
    Pb__ReadRequest read = PB__READ_REQUEST__INIT;
    TfValue *found = NULL;

    /* An empty record has just been created, and its writer has yet to lock it. */
    if (!content) {
        release(record);
        return true;
    }

    read.type_name = create->type_name;
    read.private_data = create->private_data;
    const Pb__StateReply *answer = upstream_wait_read_vm(request, &read, recorded, &found, error);
    if (!answer)
        return false;

    const bool failed = message_diagnostics_have_error(answer->diagnostics, answer->n_diagnostics);
    if (!failed && !(found && is_same_vm(request->resource, recorded, found))) {
        new_vm_record_remove(record);
        return true;
    }

    *state = failed ? NULL : found;
    *reply = reply_from_read(request, answer, tf_get_bool(content, "legacy_type_system"));
    warn_of_earlier_apply(request, recorded, failed);
    return true;
}

bool new_vm_record_recover(NewVmRecord *record, const Pb__ChangeRequest *create,
                           Pb__ApplyReply **reply, TfValue **state, GError **error)
{
    if (!record->config_digest)
        return true;

    g_autofree char *pattern = g_strdup_printf(PREFIX "%s-*", record->config_digest);
    g_auto(GStrv) paths = list_records(pattern);
    for (char **path = paths; *path && !*reply; path++) {
        record->fd = lock_abandoned(*path);
        record->path = record->fd >= 0 ? g_strdup(*path) : NULL;
        if (record->path && !recover_locked(record, create, reply, state, error))
            return false;
    }
    return true;
}

void new_vm_record_forget(FrontRequest *request, const TfValue *state)
{
    if (!front_request_can_wait(request))
        return;

    g_autofree char *vm = digest_of_vm(request, state);
    g_autofree char *pattern = g_strdup_printf(PREFIX "*-%s", vm);
    g_auto(GStrv) paths = list_records(pattern);
    for (char **path = paths; *path; path++)
        unlink(*path);
}
