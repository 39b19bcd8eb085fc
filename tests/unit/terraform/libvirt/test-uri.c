/* How the connection URIs of dmacvicar/libvirt are translated into those of libvirt itself. */
#include "terraform/wait/libvirt-provider-uri.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *written;
    const char *translated;
} UriCase;

static const UriCase cases[] = {
    { "/uri/local", "qemu:///system", "qemu:///system" },
    { "/uri/pasted", " qemu:///system\r\n", "qemu:///system" },
    { "/uri/socket", "qemu:///system?socket=/run/s", "qemu:///system?socket=/run/s" },
    { "/uri/tls", "qemu://h/system?pkipath=/pki", "qemu://h/system?pkipath=/pki" },
    { "/uri/libssh", "qemu+libssh://h/system?sshauth=agent",
      "qemu+libssh://h/system?sshauth=agent" },
    { "/uri/ssh/plain", "qemu+ssh://root@h:2222/system", "qemu+ssh://root@h:2222/system" },
    { "/uri/ssh/ipv6", "qemu+ssh://root@[fd00::1]/system", "qemu+ssh://root@[fd00::1]/system" },
    { "/uri/ssh/home", "qemu+ssh://h/system?keyfile=~/.ssh/id&sshauth=privkey",
      "qemu+ssh://h/system?keyfile=/home/u/.ssh/id" },
    { "/uri/ssh/variables", "qemu+ssh://h/system?keyfile=$HOME/${KEY}",
      "qemu+ssh://h/system?keyfile=/home/u/my%20key" },
    { "/uri/ssh/no-verify", "qemu+ssh://h/system?no_verify", "qemu+ssh://h/system?no_verify=1" },
    { "/uri/ssh/no-verify-1", "qemu+ssh://h/system?no_verify=1",
      "qemu+ssh://h/system?no_verify=1" },
    { "/uri/ssh/no-verify-0", "qemu+ssh://h/system?no_verify=0", "qemu+ssh://h/system" },
    { "/uri/ssh/no-verify-false", "qemu+ssh://h/system?no_verify=False", "qemu+ssh://h/system" },
    { "/uri/ssh/ignore", "qemu+ssh://h/system?known_hosts_verify=ignore&knownhosts=/k",
      "qemu+ssh://h/system?no_verify=1" },
    { "/uri/ssh/known-hosts", "qemu+ssh://h/system?knownhosts=/k",
      "qemu+libssh://h/system?known_hosts=/k&known_hosts_verify=normal&sshauth=agent,privkey" },
    { "/uri/ssh/unused-password", "qemu+ssh://u:secret@h/system", "qemu+ssh://u@h/system" },
};

static void test_translates(const void *data)
{
    const UriCase *row = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *translated = libvirt_provider_uri_translate(row->written, &error);

    g_assert_no_error(error);
    g_assert_cmpstr(translated, ==, row->translated);
}

static void test_password_leaves_the_uri(void)
{
    g_autofree char *uri =
        libvirt_provider_uri_translate("qemu+ssh://u:p%40ss@h/system?sshauth=ssh-password", NULL);

    g_assert_true(
        g_pattern_match_simple("qemu+libssh2://u@h/system?authfile=*&sshauth=password", uri));
}

static void test_error_hides_password(void)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(libvirt_provider_uri_translate("qemu+ssh://u:secret@h:port/system", &error));
    g_assert_null(strstr(error->message, "secret"));
}

int main(int argc, char **argv)
{
    g_setenv("HOME", "/home/u", TRUE);
    g_setenv("KEY", "my key", TRUE);
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], test_translates);
    g_test_add_func("/uri/password-leaves-the-uri", test_password_leaves_the_uri);
    g_test_add_func("/uri/error-hides-password", test_error_hides_password);
    return g_test_run();
}
