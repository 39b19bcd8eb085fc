/* Every example on the command's reference page, which is this program's argument, is a command
 * line that guestip accepts. The examples name hosts that do not exist, so they are only parsed. */
#include "cli/parse.h"
#include "cli/ssh-command.h"

#include <glib/gstdio.h>
#include <string.h>

/* The example of --ca-file names this file, which the parser wants to be readable. */
#define CA_FILE "pve-root-ca.pem"

static void assert_targets_are_valid(const Invocation *invocation)
{
    if (invocation->command->id & (COMMAND_CHECK | COMMAND_TERRAFORM))
        return;

    for (guint i = 0; i < invocation->operands->len; i++) {
        const char *target = ssh_skip_user(invocation->operands->pdata[i]);
        g_assert_true(guestip_request_add_target(invocation->request, target, NULL));
    }
}

/* Returns guestip's own command line from an example, which may be a pipeline or have guestip
 * inside quotes. */
static char *cut_out_guestip(const char *line)
{
    const char *start = strstr(line, "guestip ");
    g_assert_nonnull(start);

    const bool is_quoted = start > line && start[-1] == '\'';
    return g_strndup(start, strcspn(start, is_quoted ? "'" : "|&>)"));
}

static void test_example(const void *line)
{
    g_autofree char *text = cut_out_guestip(line);
    g_auto(GStrv) argv = NULL;
    int argc = 0;

    /* ssh replaces %p in a ProxyCommand with the port. */
    g_autoptr(GString) expanded = g_string_new(text);
    g_string_replace(expanded, "%p", "22", 0);
    g_test_message("%s", expanded->str);
    g_assert_true(g_shell_parse_argv(expanded->str, &argc, &argv, NULL));

    g_auto(Invocation) invocation = { 0 };
    parse_command_line(&invocation, argc, argv);
    g_assert_cmpstr(invocation.error, ==, NULL);
    if (!invocation.help && !invocation.version)
        assert_targets_are_valid(&invocation);
}

/* Adds a test for each line of each block of shell code, and returns their number. */
static unsigned add_examples(char **lines)
{
    bool is_in_block = false;
    unsigned count = 0;

    for (size_t i = 0; lines[i]; i++) {
        if (g_str_has_prefix(lines[i], "```")) {
            is_in_block = strcmp(lines[i], "```sh") == 0;
        } else if (is_in_block) {
            g_autofree char *name = g_strdup_printf("/reference/line-%zu", i + 1);
            g_test_add_data_func(name, lines[i], test_example);
            count++;
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);

    g_autofree char *page = NULL;
    g_assert_true(g_file_get_contents(argv[1], &page, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
    g_assert_cmpuint(add_examples(lines), >, 0);

    g_autofree char *folder = g_dir_make_tmp("guestip-XXXXXX", NULL);
    g_assert_no_errno(g_chdir(folder));
    g_assert_true(g_file_set_contents(CA_FILE, "", 0, NULL));

    const int status = g_test_run();
    g_unlink(CA_FILE);
    g_rmdir(folder);
    return status;
}
