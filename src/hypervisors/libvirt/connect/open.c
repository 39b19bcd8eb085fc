/* Opens a libvirt connection that never prints an error and never asks for a password. */
#include "hypervisors/libvirt/connect/open.h"

#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/connect/uri.h"
#include "loop/resources.h"

#include <dlfcn.h>
#include <libxml/parser.h>
#include <locale.h>
#include <stdatomic.h>

/* A connection needs descriptors for its socket, for ssh's pipes and for a GLib main context.
 * libvirt aborts the process if it cannot make that context, so they are checked beforehand. */
enum {
    DESCRIPTORS_TO_OPEN = 6
};

static void ignore_error(void *data, virError *error)
{
}

static bool program_links_libvirt(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    const bool found = dlsym(program, "virSetErrorFunc") != NULL;

    dlclose(program);
    return found;
}

void libvirt_prepare(LibvirtErrorHandling handling)
{
    /* An error in opening has no connection yet, so only the process-wide handler can keep it off
     * standard error. libvirt has no call to read that handler, so it could not be put back. A
     * program that uses libvirt itself therefore keeps its own. */
    if (handling == LIBVIRT_SILENCE_ERRORS && !program_links_libvirt())
        virSetErrorFunc(NULL, ignore_error);

    virInitialize();
    xmlInitParser();
}

static int refuse_to_ask(virConnectCredential *credentials, unsigned count, void *data)
{
    return -1;
}

/* Several causes of failure can be told apart only by their words, and the program that uses this
 * library may have chosen another language. */
static virConnect *open_in_english(const char *uri, virConnectAuth *auth, unsigned flags)
{
    const locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t before = uselocale(english);
    virConnect *connection = virConnectOpenAuth(uri, auth, flags);

    uselocale(before);
    freelocale(english);
    return connection;
}

virConnect *libvirt_open(const char *uri, unsigned flags, GError **error)
{
    /* The variable is read here so that any password in it is removed too. guestip refuses a
     * password in a URI that it is given, but that check never sees this variable. */
    const char *chosen = uri ? uri : g_getenv("LIBVIRT_DEFAULT_URI");
    g_autofree char *batch_uri = libvirt_uri_for_opening(chosen);

    /* libvirt looks in its auth.conf only for the kinds of credential that are listed here. */
    int kinds[] = { VIR_CRED_AUTHNAME, VIR_CRED_PASSPHRASE, VIR_CRED_NOECHOPROMPT, VIR_CRED_REALM };
    virConnectAuth auth = {
        .credtype = kinds,
        .ncredtype = G_N_ELEMENTS(kinds),
        .cb = refuse_to_ask,
    };

    static atomic_uint n_opening;
    const bool can_open = resources_check_descriptors(++n_opening * DESCRIPTORS_TO_OPEN, error);
    virConnect *connection = can_open ? open_in_english(batch_uri, &auth, flags) : NULL;
    n_opening--;

    if (!can_open)
        return NULL;
    if (!connection) {
        g_propagate_error(error, libvirt_error_from_opening(virGetLastError(), chosen));
        return NULL;
    }
    virConnSetErrorFunc(connection, NULL, ignore_error);
    return connection;
}
