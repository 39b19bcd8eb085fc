/* Reading one file in the guest: with the transport's own call if it has one, else with the
 * guest-file-* commands, and with `cat` if those are blocked. */
#include "hypervisors/agent/file.h"

#include "util/input-limits.h"

#include <string.h>

enum {
    CHUNK_BYTES = 256 * 1024,
    /* The most commands that one file may take. That is more than a file of the largest size needs,
     * and it ends the reading of one that trickles for ever. */
    MAX_ROUNDS = 256,
};

typedef struct {
    Agent *agent;
    const char *path;
    AgentCallback done;
    void *data;

    int64_t handle; /* of the open file, or the pid of `cat` */
    unsigned rounds;
    GString *content;
    GError *error; /* held back until the file has been closed */
} FileRead;

static void finish(FileRead *reading, GString *content, GError *error)
{
    reading->done(content ? g_string_free(content, false) : NULL, error, reading->data);
    if (reading->content && reading->content != content)
        g_string_free(reading->content, true);
    g_clear_error(&reading->error);
    agent_unref(reading->agent);
    g_free(reading);
}

static GError *permission_error(const FileRead *reading)
{
    return g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                       "The guest does not let its agent read %s. With SELinux, run this there: "
                       "setsebool -P virt_qemu_ga_read_nonsecurity_files on",
                       reading->path);
}

static GError *blocked_error(void)
{
    return g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                       "The guest's agent has its file commands blocked. Allow guest-file-open, "
                       "guest-file-read and guest-file-close: on RHEL and its rebuilds, in "
                       "FILTER_RPC_ARGS, BLOCK_RPCS or BLACKLIST_RPC of /etc/sysconfig/qemu-ga.");
}

static GError *too_large_error(const FileRead *reading)
{
    return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                       "%s in the guest does not end within the limit of %d MiB.", reading->path,
                       MAX_REPLY_MIB);
}

/* Ends the reading of a file that could not be opened. The words for "no such file" are in the
 * guest's language and cannot be matched. So every cause but a denied permission is taken to mean
 * that the file is missing. */
static void finish_unopened(FileRead *reading, const char *message)
{
    finish(reading, NULL, strstr(message, "Permission denied") ? permission_error(reading) : NULL);
}

static void append_base64(GString *out, const char *encoded)
{
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded ? encoded : "", &length);
    g_string_append_len(out, (const char *)bytes, (gssize)length);
}

/* Reading with `cat` */

static void poll_cat(FileRead *reading);

static void on_cat_status(void *value, GError *error, void *data)
{
    FileRead *reading = data;
    g_autoptr(json_object) status = value;

    if (error) {
        finish(reading, NULL, error);
    } else if (!json_member_int(status, "exited", false)) {
        poll_cat(reading);
    } else if (json_member_int(status, "out-truncated", false)) {
        finish(reading, NULL, too_large_error(reading));
    } else if (json_member_int(status, "exitcode", 1) == 0) {
        append_base64(reading->content, json_member_string(status, "out-data"));
        finish(reading, reading->content, NULL);
    } else {
        append_base64(reading->content, json_member_string(status, "err-data"));
        finish_unopened(reading, reading->content->str);
    }
}

static void poll_cat(FileRead *reading)
{
    if (reading->rounds++ == MAX_ROUNDS) {
        finish(reading, NULL,
               g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                           "Reading %s in the guest does not end.", reading->path));
        return;
    }
    agent_execute(reading->agent, "guest-exec-status",
                  agent_arguments("pid", json_object_new_int64(reading->handle)), on_cat_status,
                  reading);
}

static void on_cat_started(void *value, GError *error, void *data)
{
    FileRead *reading = data;
    g_autoptr(json_object) process = value;

    if (error && error->domain == AGENT_ERROR) {
        g_error_free(error);
        finish(reading, NULL, blocked_error());
    } else if (error) {
        finish(reading, NULL, error);
    } else {
        reading->handle = json_member_int(process, "pid", -1);
        poll_cat(reading);
    }
}

static void run_cat(FileRead *reading)
{
    json_object *words = json_object_new_array();
    json_object_array_add(words, json_object_new_string(reading->path));

    json_object *arguments = agent_arguments("path", json_object_new_string("cat"));
    json_object_object_add(arguments, "arg", words);
    json_object_object_add(arguments, "capture-output", json_object_new_boolean(true));
    g_string_truncate(reading->content, 0);
    reading->rounds = 0;
    agent_execute(reading->agent, "guest-exec", arguments, on_cat_started, reading);
}

/* Decides what follows a failed read, and takes over the error. The match leaves out the first
 * letter of "failed", since the agent's messages differ in its case. */
static void handle_failure(FileRead *reading, GError *error)
{
    if (agent_error_is_lasting(error)) {
        run_cat(reading);
    } else if (error->domain == AGENT_ERROR && strstr(error->message, "ailed to open file")) {
        finish_unopened(reading, error->message);
    } else {
        finish(reading, NULL, g_steal_pointer(&error));
    }
    g_clear_error(&error);
}

/* Reading with the guest-file-* commands */

static json_object *handle_arguments(const FileRead *reading)
{
    return agent_arguments("handle", json_object_new_int64(reading->handle));
}

static void on_closed(void *value, GError *error, void *data)
{
    FileRead *reading = data;

    json_object_put(value);
    g_clear_error(&error);
    if (reading->error)
        handle_failure(reading, g_steal_pointer(&reading->error));
    else
        finish(reading, reading->content, NULL);
}

static void read_chunk(FileRead *reading);

static void on_chunk(void *value, GError *error, void *data)
{
    FileRead *reading = data;
    g_autoptr(json_object) chunk = value;
    const gsize length_before = reading->content->len;

    append_base64(reading->content, json_member_string(chunk, "buf-b64"));
    reading->error = error;
    if (!error && (reading->content->len > MAX_REPLY_BYTES || ++reading->rounds == MAX_ROUNDS))
        reading->error = too_large_error(reading);

    /* The agent keeps a file open even after we disconnect, so close it whatever went wrong. */
    if (reading->error || json_member_int(chunk, "eof", false) ||
        reading->content->len == length_before)
        agent_execute(reading->agent, "guest-file-close", handle_arguments(reading), on_closed,
                      reading);
    else
        read_chunk(reading);
}

static void read_chunk(FileRead *reading)
{
    json_object *arguments = handle_arguments(reading);
    json_object_object_add(arguments, "count", json_object_new_int(CHUNK_BYTES));
    agent_execute(reading->agent, "guest-file-read", arguments, on_chunk, reading);
}

static void on_opened(void *value, GError *error, void *data)
{
    FileRead *reading = data;
    g_autoptr(json_object) handle = value;

    if (error) {
        handle_failure(reading, error);
        return;
    }
    reading->handle = json_object_get_int64(handle);
    read_chunk(reading);
}

/* Reading with the transport's own call */

static void on_whole_file(void *value, GError *error, void *data)
{
    FileRead *reading = data;
    g_autoptr(GBytes) file = value;

    if (error) {
        handle_failure(reading, error);
        return;
    }
    g_string_append_len(reading->content, g_bytes_get_data(file, NULL),
                        (gssize)g_bytes_get_size(file));
    finish(reading, reading->content, NULL);
}

void agent_read_file(Agent *agent, const char *path, AgentCallback done, void *data)
{
    FileRead *reading = g_new0(FileRead, 1);
    *reading = (FileRead){ agent_ref(agent), path, done, data, .content = g_string_new(NULL) };

    if (agent->transport->read_file)
        agent_transport_read_file(agent, path, on_whole_file, reading);
    else
        agent_execute(agent, "guest-file-open",
                      agent_arguments("path", json_object_new_string(path)), on_opened, reading);
}
