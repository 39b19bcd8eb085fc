/* Finds what the word that is being typed could become. */
#include "cli/completion/complete.h"

#include "cli/options.h"
#include "cli/parse.h"
#include "cli/print.h"
#include "cli/ssh-command.h"

#include <stdlib.h>
#include <string.h>

/* Looking up the names of VMs gets only this long, since somebody is waiting at the keyboard. */
#define TIMEOUT_MS 2000

/* Prints the candidate if it starts with what was typed. A name with control characters is left
 * out. */
static void offer(const char *typed, const char *candidate, const char *description)
{
    g_autofree char *shown = guestip_printable(candidate);
    if (!g_str_has_prefix(candidate, typed) || strcmp(shown, candidate) != 0)
        return;
    g_autofree char *line = g_strdup_printf("%s\t%s\n", candidate, description ? description : "");
    print_output(line);
}

/* Offers each of the words, which are separated by spaces, with `lead` in front of it. */
static void offer_words(const char *typed, const char *lead, const char *words)
{
    g_auto(GStrv) candidates = g_strsplit(words, " ", -1);
    for (char **word = candidates; *word; word++) {
        g_autofree char *candidate = g_strconcat(lead, *word, NULL);
        offer(typed, candidate, NULL);
    }
}

/* Offers values for the option. If the user has typed "--format=j", `lead` is "--format=". If
 * the value is a word of its own, `lead` is "". */
static void offer_values(const char *typed, const char *lead, const Option *option)
{
    switch (option->id) {
    case OPTION_FORMAT:
        for (const Format *format = formats; format->name; format++)
            offer_words(typed, lead, format->name);
        break;
    case OPTION_NIC:
        offer_words(typed, lead, "any all");
        break;
    case OPTION_IPV4:
    case OPTION_IPV6:
    case OPTION_IP:
    case OPTION_IGNORE:
        offer_words(typed, lead, "any private link");
        break;
    case OPTION_SOURCE:
        offer_words(typed, lead, "agent lease neighbour wire");
        break;
    case OPTION_CONNECT:
        offer_words(typed, lead, "qemu:///system qemu:///session");
        break;
    case OPTION_CA_FILE:
    case OPTION_CHDIR:
        print_output(":files\n");
        break;
    default:
        break;
    }
}

static void offer_options(const char *typed, const Command *command)
{
    for (const Option *option = options; option->help; option++) {
        g_autofree char *name = option_spelling(option);
        if (!command || option->commands & command->id)
            offer(typed, name, option->help);
    }
}

static void offer_vms(const char *typed, int n_words, char **words)
{
    /* The finished words may have options that say where to connect. With a target added, they
     * are a command line that the parser accepts. */
    g_autofree char **argv = g_new0(char *, n_words + 2);
    memcpy(argv, words, n_words * sizeof *words);
    argv[n_words] = "*";
    g_auto(Invocation) invocation = { 0 };
    if (!parse_command_line(&invocation, n_words + 1, argv) || !invocation.request ||
        *invocation.trailing)
        return;

    const char *start = invocation.command->id == COMMAND_SSH ? ssh_skip_user(typed) : typed;
    const char *mark = strstr(start, "://") ? strchr(start, '#') : NULL;
    g_autofree char *prefix = g_strndup(typed, (mark ? mark + 1 : start) - typed);
    g_autofree char *target = g_strconcat(prefix + (start - typed), "*", NULL);

    /* Only the names are wanted. Asking for leases alone means that no guest's agent is called
     * or waited for. */
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_LIST);
    guestip_request_add_sources(request, "lease", NULL);
    guestip_request_set_timeout(request, TIMEOUT_MS);
    g_autoptr(GuestipClient) client = invocation_new_client(&invocation, NULL);
    if (!client || !guestip_request_add_target(request, target, NULL))
        return;

    g_autoptr(GuestipResults) results = guestip_client_wait(client, request, NULL, NULL);
    for (size_t i = 0; results && i < guestip_results_get_count(results); i++) {
        const GuestipResult *result = guestip_results_get(results, i);
        g_autofree char *candidate = g_strconcat(prefix, guestip_result_get_name(result), NULL);
        if (guestip_result_get_id(result))
            offer(typed, candidate, guestip_result_get_state(result));
    }
}

/* Returns the option that `word` names if that option takes a value, and otherwise NULL. */
static const Option *option_awaiting_value(const char *word)
{
    for (const Option *option = options; option->help; option++) {
        const char letter[] = { '-', option->letter, '\0' };
        g_autofree char *name = option_spelling(option);
        if (option->argument && (strcmp(word, name) == 0 || (letter[1] && !strcmp(word, letter))))
            return option;
    }
    return NULL;
}

static void offer_attached_values(const char *typed)
{
    g_autofree char *name = g_strndup(typed, strcspn(typed, "="));
    g_autofree char *lead = g_strconcat(name, "=", NULL);
    const Option *option = option_awaiting_value(name);

    if (option)
        offer_values(typed, lead, option);
}

int complete_command(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;

    const char *typed = argv[argc - 1];
    const Command *command = NULL;
    const Option *awaiting = NULL;
    for (int i = 1; i < argc - 1; i++) {
        if (!command && !awaiting)
            command = command_find(argv[i]);
        awaiting = awaiting ? NULL : option_awaiting_value(argv[i]);
    }

    if (awaiting) {
        offer_values(typed, "", awaiting);
    } else if (g_str_has_prefix(typed, "--") && strchr(typed, '=')) {
        offer_attached_values(typed);
    } else if (typed[0] == '-') {
        offer_options(typed, command);
    } else if (!command) {
        for (command = commands; command->name; command++)
            offer(typed, command->name, command->summary);
    } else if (command->id == COMMAND_TERRAFORM) {
        if (!g_strv_contains((const char *const *)argv, "use") || strcmp(typed, "use") == 0)
            offer(typed, "use", command->summary);
    } else if (command->id == COMMAND_CHECK) {
        print_output(":files\n");
    } else {
        offer_vms(typed, argc - 1, argv);
    }
    return EXIT_SUCCESS;
}
