/* Finding a node's SSH server, checking its key, and logging in. */
#include "terraform/resources/proxmox/ssh-login.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    CONNECT_SECONDS = 30,
};

/* The address of the interface with the default route, else any. */
static char *ask_node_address(Job *job, const char *node, GError **error)
{
    static const char *const preferences[][2] = {
        { "address", "gateway" },
        { "address6", "gateway6" },
        { "address", "address" },
    };
    g_autofree char *path = proxmox_path("nodes", node, "network", NULL);
    g_autoptr(json_object) interfaces = job_list(job, path, NULL, error);

    if (!interfaces) {
        g_prefix_error(error, "Cannot learn the address of %s; an ssh.node block can give it. ",
                       node);
        return NULL;
    }
    for (size_t p = 0; p < G_N_ELEMENTS(preferences); p++) {
        for (size_t i = 0; i < json_object_array_length(interfaces); i++) {
            json_object *interface = json_object_array_get_idx(interfaces, i);
            const char *address = json_member_string(interface, preferences[p][0]);

            if (address && json_member_string(interface, preferences[p][1]))
                return g_strndup(address, strcspn(address, "/"));
        }
    }
    return g_strdup(node);
}

static char *find_node(Job *job, const char *node, int *port, GError **error)
{
    const TfValue *settings = job->cluster->ssh;

    *port = 22;
    for (size_t i = 0; i < tf_count(settings, "node"); i++) {
        const TfValue *entry = tf_item(settings, "node", i);

        if (g_strcmp0(tf_get_string(entry, "name"), node) == 0) {
            *port = (int)(tf_get_int(entry, "port") ?: 22);
            return g_strdup(tf_get_string(entry, "address") ?: "");
        }
    }
    if (g_strcmp0(tf_get_string(settings, "node_address_source"), "dns") == 0)
        return g_strdup(node);
    return ask_node_address(job, node, error);
}

static bool set_options(SshSession *session, const TfValue *settings, const char *host, int port)
{
    g_autofree char *folder = g_build_filename(g_get_home_dir(), ".ssh", NULL);
    g_autofree char *known_hosts = g_build_filename(folder, "known_hosts", NULL);
    const char *agent = tf_get_nonempty(settings, "agent_socket");
    const long timeout = CONNECT_SECONDS;
    const bool no = false;

    g_mkdir_with_parents(folder, 0700);
    /* The provider block alone says where to go, as with the provider that it was written for. */
    return ssh_options_set(session, SSH_OPTIONS_PROCESS_CONFIG, &no) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_HOST, host) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_PORT, &port) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_USER, tf_get_string(settings, "username")) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_KNOWNHOSTS, known_hosts) == 0 &&
           ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &timeout) == 0 &&
#if LIBSSH_VERSION_INT >= SSH_VERSION_INT(0, 10, 0)
           (!agent || ssh_options_set(session, SSH_OPTIONS_IDENTITY_AGENT, agent) == 0);
#else
           (!agent || !tf_get_bool(settings, "agent") ||
            g_strcmp0(agent, g_getenv("SSH_AUTH_SOCK")) == 0);
#endif
}

/* A new host is remembered, as with StrictHostKeyChecking=accept-new. */
static bool check_host_key(SshSession *session, const char *host, GError **error)
{
    G_LOCK_DEFINE_STATIC(known_hosts);

    G_LOCK(known_hosts);
    const enum ssh_known_hosts_e state = ssh_session_is_known_server(session);
    const bool is_new = state == SSH_KNOWN_HOSTS_UNKNOWN || state == SSH_KNOWN_HOSTS_NOT_FOUND;

    if (is_new)
        ssh_session_update_known_hosts(session);
    G_UNLOCK(known_hosts);

    if (is_new || state == SSH_KNOWN_HOSTS_OK)
        return true;
    if (state == SSH_KNOWN_HOSTS_ERROR)
        return job_fail(error, JOB_FAILED, "Cannot check the host key: %s", ssh_get_error(session));
    return job_fail(error, JOB_DENIED,
                    "The SSH host key of %s is not the one in ~/.ssh/known_hosts, so no "
                    "credential was sent. If the node was reinstalled, remove the old key with "
                    "ssh-keygen -R.",
                    host);
}

static bool try_key(SshSession *session, const char *text, GString *tried)
{
    ssh_key key = NULL;

    /* An empty passphrase keeps the library from asking for one on the terminal. */
    if (ssh_pki_import_privkey_base64(text, "", NULL, NULL, &key) != SSH_OK) {
        g_string_append(tried, " ssh.private_key is no private key without a passphrase.");
        return false;
    }

    const int result = ssh_userauth_publickey(session, NULL, key);

    ssh_key_free(key);
    g_string_append(tried, " The private key was refused.");
    return result == SSH_AUTH_SUCCESS;
}

static bool authenticate(SshSession *session, const TfValue *settings, const char *host,
                         GError **error)
{
    const char *key = tf_get_nonempty(settings, "private_key");
    const char *password = tf_get_nonempty(settings, "password");
    g_autoptr(GString) tried = g_string_new(NULL);

    if (tf_get_bool(settings, "agent")) {
        if (ssh_userauth_agent(session, NULL) == SSH_AUTH_SUCCESS)
            return true;
        g_string_append(tried, " The SSH agent has no key that was accepted.");
    }
    if (key && try_key(session, key, tried))
        return true;
    if (password) {
        if (ssh_userauth_password(session, NULL, password) == SSH_AUTH_SUCCESS)
            return true;
        g_string_append(tried, " The password was refused.");
    }
    return job_fail(error, JOB_DENIED, "Cannot log in to %s as %s.%s", host,
                    tf_get_string(settings, "username"),
                    tried->len ? tried->str
                               : " Set agent, private_key or password in the ssh block.");
}

SshSession *ssh_log_in(Job *job, const char *node, GError **error)
{
    const TfValue *settings = job->cluster->ssh;
    int port;

    if (!tf_get_nonempty(settings, "username")) {
        job_fail(error, JOB_FAILED,
                 "This needs SSH to the node. Set username in the provider's ssh block.");
        return NULL;
    }

    g_autofree char *host = find_node(job, node, &port, error);

    if (!host)
        return NULL;

    g_autoptr(SshSession) session = ssh_new();

    if (!set_options(session, settings, host, port)) {
        job_fail(error, JOB_FAILED,
                 "libssh cannot use the address, user or agent_socket given for %s. %s", node,
                 ssh_get_error(session));
        return NULL;
    }
    if (ssh_connect(session) != SSH_OK) {
        job_fail(error, JOB_UNREACHABLE, "No SSH connection to %s (%s, port %d): %s", node, host,
                 port, ssh_get_error(session));
        return NULL;
    }
    if (!check_host_key(session, host, error) || !authenticate(session, settings, host, error))
        return NULL;
    return g_steal_pointer(&session);
}
