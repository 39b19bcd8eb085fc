/* How libvirt's errors become guestip's reasons and advice, and what is read from libvirt's URIs.
 * Some messages are in German or Chinese, because libvirt translates them. */
#include "values.h"

#include "hypervisors/libvirt/agent-errors.h"
#include "hypervisors/libvirt/connect/uri.h"

#include <errno.h>

#define REFUSAL "interner Fehler: 'guest-x' geht nicht: "

typedef struct {
    const char *path;
    int code;
    const char *message;
    Reason reason;
    const char *advice;
    int errno_value;
    bool passing;
    bool ambiguous;
} ErrorCase;

static const ErrorCase agent_cases[] = {
    { "/errors/agent/no-channel", VIR_ERR_ARGUMENT_UNSUPPORTED, "kein Agent", REASON_NO_SOURCE,
      .advice = "org.qemu.guest_agent.0" },
    { "/errors/agent/not-connected", VIR_ERR_AGENT_UNRESPONSIVE,
      "QEMU guest agent is not connected", REASON_AGENT_SILENT, .advice = "install" },
    { "/errors/agent/hung", VIR_ERR_AGENT_UNRESPONSIVE, "Guest agent not available for now",
      REASON_AGENT_SILENT, .advice = "restart" },
    { "/errors/agent/held", VIR_ERR_OPERATION_TIMEOUT, "cannot acquire state change lock",
      REASON_AGENT_SILENT, .advice = "restart" },
    { "/errors/agent/new-time-out", 112, "guest agent command timed out", REASON_AGENT_SILENT,
      .advice = "restart" },
    { "/errors/agent/disabled", VIR_ERR_INTERNAL_ERROR, REFUSAL "Command guest-x has been disabled",
      REASON_NO_SOURCE, .advice = "--block-rpcs" },
    { "/errors/agent/disabled-or-frozen", 113,
      REFUSAL "Command guest-x has been disabled: the command is not allowed", REASON_NO_SOURCE,
      .advice = "--block-rpcs", .ambiguous = true },
    { "/errors/agent/old-disabled-or-frozen", VIR_ERR_INTERNAL_ERROR,
      REFUSAL "The command guest-x has been disabled for this instance", REASON_NO_SOURCE,
      .advice = "--block-rpcs", .ambiguous = true },
    { "/errors/agent/frozen", VIR_ERR_INTERNAL_ERROR,
      REFUSAL "Command guest-x has been disabled: the agent is in frozen state",
      REASON_AGENT_SILENT, .advice = "domfsthaw" },
    { "/errors/agent/too-old", VIR_ERR_INTERNAL_ERROR,
      REFUSAL "The command guest-x has not been found", REASON_NO_SOURCE, .advice = "Upgrade" },
    { "/errors/agent/stub", VIR_ERR_INTERNAL_ERROR,
      REFUSAL "this feature or command is not currently supported", REASON_NO_SOURCE,
      .advice = "Upgrade" },
    { "/errors/agent/failed", VIR_ERR_INTERNAL_ERROR, REFUSAL "getifaddrs failed",
      REASON_AGENT_SILENT, .advice = "getifaddrs", .passing = true },
    { "/errors/agent/bad-reply", VIR_ERR_INTERNAL_ERROR, "Feld 'name' fehlt", REASON_BAD_REPLY,
      .advice = "'name'" },
    { "/errors/agent/off", VIR_ERR_OPERATION_INVALID, "läuft nicht", REASON_NOT_RUNNING,
      .advice = "running" },
    { "/errors/agent/gone", VIR_ERR_NO_DOMAIN, "no domain with matching uuid", REASON_NO_SUCH_VM,
      .advice = "virsh list" },
    { "/errors/agent/read-only", VIR_ERR_OPERATION_DENIED, "read only access prevents",
      REASON_NO_SOURCE, .advice = "libvirt group" },
    { "/errors/agent/daemon-gone", VIR_ERR_SYSTEM_ERROR, "End of file while reading data",
      REASON_UNREACHABLE, .advice = "End of file", .passing = true },
};

static const ErrorCase opening_cases[] = {
    { "/errors/open/no-daemon", VIR_ERR_SYSTEM_ERROR, "Failed to connect socket",
      REASON_UNREACHABLE, .advice = "libvirtd", .errno_value = ENOENT },
    { "/errors/open/socket-mode", VIR_ERR_SYSTEM_ERROR, "Failed to connect socket", REASON_DENIED,
      .advice = "libvirt group", .errno_value = EACCES },
    { "/errors/open/descriptors", VIR_ERR_SYSTEM_ERROR, "Failed to create socket",
      REASON_UNREACHABLE, .advice = "ulimit", .errno_value = EMFILE },
    { "/errors/open/polkit", VIR_ERR_AUTH_UNAVAILABLE,
      "authentication unavailable: no polkit agent", REASON_DENIED, .advice = "libvirt group" },
    { "/errors/open/ssh-key", VIR_ERR_SYSTEM_ERROR,
      "Cannot recv data: me@host: Permission denied (publickey).\r\n", REASON_DENIED,
      .advice = "(publickey). guestip asks for no password" },
    { "/errors/open/ssh-host", VIR_ERR_SYSTEM_ERROR,
      "Cannot recv data: Host key verification failed.", REASON_UNTRUSTED,
      .advice = "check its key" },
    { "/errors/open/certificate", VIR_ERR_AUTH_FAILED, "Failed to verify peer's certificate",
      REASON_UNTRUSTED, .advice = "virt-pki-validate" },
    { "/errors/open/no-driver", VIR_ERR_NO_CONNECT, "no connection driver available",
      REASON_UNREACHABLE, .advice = "qemu:///system" },
};

static virError cause_of(const ErrorCase *row)
{
    return (virError){
        .code = row->code,
        .domain = VIR_FROM_QEMU,
        .message = (char *)row->message,
        .int1 = row->errno_value,
    };
}

static void assert_as_expected(const GError *error, const ErrorCase *row)
{
    g_assert_error(error, (row->passing ? PASSING_ERROR : REASON_ERROR), (int)row->reason);
    g_assert_nonnull(strstr(error->message, row->advice));
    g_assert_true(g_str_has_suffix(error->message, "."));
}

static void test_agent_error(const void *data)
{
    const ErrorCase *row = data;
    const virError cause = cause_of(row);
    g_autoptr(GError) error = libvirt_error_from_agent(&cause);

    assert_as_expected(error, row);
    g_assert_cmpint(libvirt_agent_refusal_is_ambiguous(&cause), ==, row->ambiguous);
}

static void test_opening_error(const void *data)
{
    const virError cause = cause_of(data);
    g_autoptr(GError) error =
        libvirt_error_from_opening(&cause, "qemu+libssh://me:hunter2@host/system");

    assert_as_expected(error, data);
    g_assert_nonnull(strstr(error->message, "qemu+libssh://me@host/system"));
}

static void test_mistyped_scheme(void)
{
    const virError cause = { .code = VIR_ERR_SYSTEM_ERROR,
                             .message = "Cannot read CA certificate" };
    g_autoptr(GError) mistyped = libvirt_error_from_opening(&cause, "promox://host");
    g_autoptr(GError) known = libvirt_error_from_opening(&cause, "qemu+tls://host/system");

    g_assert_nonnull(strstr(mistyped->message, "proxmox, vsphere and qga"));
    g_assert_null(strstr(known->message, "proxmox"));
}

static void test_refusal_words(void)
{
    const virError german = { .message = REFUSAL "cause: detail" };
    const virError chinese = { .message = "错误：'guest-x'：cause: detail" };

    g_assert_cmpstr(libvirt_agent_refusal_words(&german), ==, "cause: detail");
    g_assert_cmpstr(libvirt_agent_refusal_words(&chinese), ==, "cause: detail");
}

static void test_stopped_network_is_no_stopped_vm(void)
{
    const virError cause = { .code = VIR_ERR_OPERATION_INVALID, .domain = VIR_FROM_NETWORK };
    g_autoptr(GError) error = libvirt_error_from_call(&cause, "list leases");

    g_assert_error(error, PASSING_ERROR, REASON_UNREACHABLE);
}

static void test_no_cause(void)
{
    g_autoptr(GError) error = libvirt_error_from_agent(NULL);
    g_assert_error(error, PASSING_ERROR, REASON_UNREACHABLE);
}

typedef struct {
    const char *path;
    const char *uri;
    const char *opened; /* NULL if it is uri */
    bool remote;
    const char *jump_host;
} UriCase;

static const UriCase uri_cases[] = {
    { "/uri/default", .uri = NULL },
    { "/uri/alias", .uri = "lab" },
    { "/uri/local", .uri = "qemu+unix:///system?socket=/a%20b" },
    { "/uri/tls", "qemu://host/system", .remote = true },
    { "/uri/ssh", "qemu+ssh://me@host:2222/system", "qemu+ssh://me@host:2222/system?no_tty=1",
      .remote = true, .jump_host = "me@host:2222" },
    { "/uri/ssh-with-parameters", "qemu+ssh://[fd00::1]/system?keyfile=/a%26b",
      "qemu+ssh://[fd00::1]/system?keyfile=/a%26b&no_tty=1", .remote = true,
      .jump_host = "[fd00::1]" },
    { "/uri/ssh-may-ask", "qemu+ssh://host/system?no_tty=0", .remote = true, .jump_host = "host" },
    { "/uri/password", "qemu+libssh://me:p%40ss@host/system", "qemu+libssh://me@host/system",
      .remote = true, .jump_host = "me@host" },
};

static void test_uri(const void *data)
{
    const UriCase *row = data;
    g_autofree char *opened = libvirt_uri_for_opening(row->uri);
    g_autofree char *jump_host = libvirt_uri_jump_host(row->uri);

    g_assert_cmpstr(opened, ==, row->opened ? row->opened : row->uri);
    g_assert_cmpint(libvirt_uri_names_host(row->uri), ==, row->remote);
    g_assert_cmpstr(jump_host, ==, row->jump_host);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(agent_cases, test_agent_error);
    ADD_CASES(opening_cases, test_opening_error);
    g_test_add_func("/errors/open/mistyped-scheme", test_mistyped_scheme);
    g_test_add_func("/errors/refusal-words", test_refusal_words);
    g_test_add_func("/errors/stopped-network", test_stopped_network_is_no_stopped_vm);
    g_test_add_func("/errors/no-cause", test_no_cause);
    ADD_CASES(uri_cases, test_uri);
    return g_test_run();
}
