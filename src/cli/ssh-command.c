/* `guestip ssh`, which waits for a VM and then replaces this process with ssh. */
#include "cli/ssh-command.h"

#include "cli/exec.h"
#include "cli/exit-status.h"
#include "cli/help.h"
#include "cli/print.h"
#include "cli/wait-command.h"

#include <string.h>
#include <unistd.h>

const char *ssh_skip_user(const char *operand)
{
    const char *scheme_end = strstr(operand, "://");
    const char *at =
        memrchr(operand, '@', scheme_end ? (size_t)(scheme_end - operand) : strlen(operand));

    return at ? at + 1 : operand;
}

G_GNUC_PRINTF(2, 3) static void add_word(GStrvBuilder *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(command, word);
}

/* Returns the VM's name in a form that is safe as ssh's destination. Whoever made the VM chose
 * the name, so ssh must not be able to take it for an option, a pattern, a user or shell syntax. */
static char *safe_destination(const GuestipResult *result)
{
    const char *name = guestip_result_get_host_name(result);
    char *safe = g_strdup(*name ? name : "_");

    g_strcanon(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    if (safe[0] == '-')
        safe[0] = '_';
    return safe;
}

/* ssh expands "%" sequences in a ProxyCommand and then gives it to a shell, so the words are
 * protected from both. */
static char *quote_proxy_command(const char *const *words)
{
    GString *text = g_string_new(NULL);

    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", quoted);
    }
    g_string_replace(text, "%", "%%", 0);
    return g_string_free(text, false);
}

/* OpenSSH before 8.5 does not know KnownHostsCommand, and must be told to ignore it. Only the
 * first IgnoreUnknown counts, so ours is "*", which also covers whatever the user's own one
 * names. */
static void switch_off_known_hosts_command(GStrvBuilder *command)
{
    g_strv_builder_add_many(command, "-oIgnoreUnknown=*", "-oKnownHostsCommand=none", NULL);
}

/* Tells ssh how to reach the port that the wait found open. */
static void add_route(GStrvBuilder *command, const GuestipResult *result, const char *destination)
{
    const char *const *tunnel = guestip_result_get_tunnel_command(result);

    add_word(command, "-oHostName=%s", guestip_result_get_connect_address(result));
    add_word(command, "-oPort=%u", guestip_result_get_connect_port(result));
    if (tunnel) {
        g_autofree char *proxy = quote_proxy_command(tunnel);
        add_word(command, "-oProxyCommand=%s", proxy);
    }

    /* The user's configuration may have a "Host *.vm" section that runs `guestip connect`. That
     * would look the VM up again, perhaps on another hypervisor. */
    if (g_str_has_suffix(destination, ".vm")) {
        g_strv_builder_add(command, "-oProxyCommand=none");
        switch_off_known_hosts_command(command);
    }
}

/* Makes ssh accept only these keys. They are listed under an alias in the domain .invalid, which
 * no real host has. ssh takes the first value that it gets for an option, so the user's
 * configuration cannot make it accept another key, share a connection that was not checked, or
 * store a key. */
static bool add_host_key_check(GStrvBuilder *command, const char *destination,
                               const char *const *keys, GError **error)
{
    g_autofree char *alias = g_strconcat(destination, ".guestip.invalid", NULL);
    g_autoptr(GString) lines = g_string_new(NULL);

    for (; *keys; keys++)
        g_string_append_printf(lines, "%s %s\n", alias, *keys);
    g_autofree char *path = exec_write_temporary_file(lines->str, error);
    if (!path)
        return false;

    g_autoptr(GString) escaped = g_string_new(path);
    g_string_replace(escaped, "%", "%%", 0);
    add_word(command, "-oUserKnownHostsFile=\"%s\"", escaped->str);
    add_word(command, "-oHostKeyAlias=%s", alias);
    switch_off_known_hosts_command(command);
    g_strv_builder_add_many(command, "-oStrictHostKeyChecking=yes",
                            "-oGlobalKnownHostsFile=/dev/null", "-oUpdateHostKeys=no",
                            "-oCheckHostIP=no", "-oVerifyHostKeyDNS=no",
                            "-oNoHostAuthenticationForLocalhost=no", "-oControlPath=none", NULL);
    return true;
}

static char **make_command(const GuestipResult *result, const char *user, char **arguments,
                           GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *destination = safe_destination(result);
    const char *const *keys = guestip_result_get_host_keys(result);

    g_strv_builder_add(command, "ssh");
    add_route(command, result, destination);
    if (!*keys)
        print_message("%s: ssh checks the server against its own known hosts.", destination);
    else if (!add_host_key_check(command, destination, keys, error))
        return NULL;
    if (user)
        g_strv_builder_add_many(command, "-l", user, NULL);

    /* No "--" comes before the destination, since ssh would then take no option after it. */
    g_strv_builder_add(command, destination);
    g_strv_builder_addv(command, (const char **)arguments);
    return g_strv_builder_end(command);
}

/* Whether the arguments for ssh choose a port. ssh would ignore that, because our own -oPort comes
 * first, and the user would be logged in to another server than they meant. */
static bool arguments_choose_port(char **arguments)
{
    /* These are ssh's options that take a value. "+" stops getopt at the remote command. */
    static const char letters[] = "+:B:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:";

    /* getopt skips argv[0], for which the word before the arguments stands in. */
    const int argc = (int)g_strv_length(arguments) + 1;
    int letter = 0;

    optind = 0;
    while ((letter = getopt(argc, arguments - 1, letters)) != -1) {
        if (letter == 'p')
            return true;
        if (letter == 'o' &&
            g_regex_match_simple("^\\s*port[\\s=]", optarg, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

int ssh_command(Invocation *invocation, GuestipCancel *cancel)
{
    const char *operand = invocation->operands->pdata[0];
    const char *target = ssh_skip_user(operand);
    g_autofree char *user = target > operand ? g_strndup(operand, target - operand - 1) : NULL;
    g_autoptr(GuestipResult) result = NULL;

    if (user && !*user)
        return help_refuse(invocation->command, "the user before '@' is empty");
    if (arguments_choose_port(invocation->trailing))
        return help_refuse(invocation->command,
                           "guestip must know the port to wait for: give --port N before the --, "
                           "in place of ssh's -p or -o Port");
    invocation->operands->pdata[0] = (char *)target;

    const int status = wait_for_one_vm(invocation, cancel, &result);
    if (!result)
        return status;

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) command = make_command(result, user, invocation->trailing, &error);
    if (!command) {
        print_message("cannot write the host keys down for ssh: %s", error->message);
        return EXIT_FAILED;
    }
    return exec_program((const char *const *)command);
}
