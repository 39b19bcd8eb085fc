/* The parser of guestip's command line. It collects the options first and applies them
 * afterwards, in order, because the command that decides what they mean may stand after them. */
#include "cli/parse.h"

#include "cli/option-apply.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* getopt_long() returns these codes for an operand, and for the first entry of options[]. */
#define CODE_OPERAND 1
#define CODE_FIRST_OPTION (UCHAR_MAX + 1)

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

static void describe_to_getopt(GString *letters, GArray *names)
{
    for (const Option *option = options; option->help; option++) {
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->argument ? ":" : "");
        if (!option->name)
            continue;

        const struct option entry = {
            .name = option->name,
            .has_arg = option->argument ? required_argument : no_argument,
            .val = CODE_FIRST_OPTION + (int)(option - options),
        };
        g_array_append_val(names, entry);
    }
}

static const Option *option_for_code(int code)
{
    if (code >= CODE_FIRST_OPTION)
        return &options[code - CODE_FIRST_OPTION];
    return option_find_letter((char)code);
}

/* Messages quote an option only up to its "=". If a user tries --password=..., the rest is a
 * secret. */
static int name_length(const char *word)
{
    return (int)strcspn(word, "=");
}

static bool refuse_unknown(Invocation *invocation, const char *word)
{
    return invocation_refuse(invocation, "unknown option '%.*s'", name_length(word), word);
}

/* getopt_long() accepts --time for --timeout. We refuse that, because a later release could add
 * an option that makes it ambiguous, and so break a script. */
static bool is_abbreviated(int code, const char *word)
{
    return code >= CODE_FIRST_OPTION &&
           (size_t)name_length(word) != strlen("--") + strlen(option_for_code(code)->name);
}

/* Explains why getopt_long() failed. It leaves the details in its global variables. */
static bool refuse_option(Invocation *invocation, const char *word)
{
    const Option *option = option_for_code(optopt);
    if (!option && optopt)
        return invocation_refuse(invocation, "unknown option '-%c'", optopt);
    if (!option || is_abbreviated(optopt, word))
        return refuse_unknown(invocation, word);
    if (option->argument)
        return invocation_refuse(invocation, "'%s' needs a value: %s", word, option->argument);
    return invocation_refuse(invocation, "'%.*s' takes no value", name_length(word), word);
}

/* Sorts the words before "--" into operands and options, and adds the options to `given`. */
static bool collect_words(Invocation *invocation, int argc, char **argv, GArray *given)
{
    /* With "-", getopt returns each operand in its place, whatever POSIXLY_CORRECT says. With
     * ":", it prints no message of its own. */
    g_autoptr(GString) letters = g_string_new("-:");
    g_autoptr(GArray) names = g_array_new(true, true, sizeof(struct option));
    describe_to_getopt(letters, names);

    /* This makes getopt forget any earlier command line, and sets optind to 1. */
    optind = 0;
    getopt_long(1, argv, letters->str, NULL, NULL);

    while (optind < argc) {
        /* Terraform's own spelling of this option has one dash. */
        if (g_str_has_prefix(argv[optind], "-chdir=")) {
            g_autofree char *respelt = g_strconcat("-", argv[optind], NULL);
            argv[optind] = (char *)g_intern_string(respelt);
        }
        const char *word = argv[optind];
        const int code = getopt_long(argc, argv, letters->str, (void *)names->data, NULL);
        if (code == -1)
            break;
        if (code == '?' || code == ':')
            return refuse_option(invocation, word);
        if (is_abbreviated(code, word))
            return refuse_unknown(invocation, word);

        if (code == CODE_OPERAND) {
            g_ptr_array_add(invocation->operands, optarg);
        } else {
            const GivenOption entry = { option_for_code(code), optarg };
            invocation->help |= entry.option->id == OPTION_HELP;
            invocation->version |= entry.option->id == OPTION_VERSION;
            g_array_append_val(given, entry);
        }
    }

    invocation->trailing = argv + optind;
    return true;
}

/* The words after "--" are operands too. But once `guestip ssh` has its target, the rest stays
 * in invocation->trailing for ssh. */
static void take_trailing_operands(Invocation *invocation)
{
    GPtrArray *operands = invocation->operands;

    for (; *invocation->trailing; invocation->trailing++) {
        const Command *command = operands->len > 1 ? command_find(operands->pdata[0]) : NULL;
        if (command && command->trailing)
            return;
        g_ptr_array_add(operands, *invocation->trailing);
    }
}

static const char *take_operand(Invocation *invocation)
{
    if (invocation->operands->len == 0)
        return NULL;
    return g_ptr_array_remove_index(invocation->operands, 0);
}

static bool take_command(Invocation *invocation)
{
    const char *name = take_operand(invocation);
    if (g_strcmp0(name, "help") == 0) {
        invocation->help = true;
        name = take_operand(invocation);
    }

    if (!name && (invocation->help || invocation->version))
        return true;
    if (!name)
        return invocation_refuse(invocation, "a command is needed, as in: guestip wait VM");

    invocation->command = command_find(name);
    if (!invocation->command)
        return invocation_refuse(invocation, "unknown command '%s'", name);
    return true;
}

static bool check_operands(Invocation *invocation)
{
    const Command *command = invocation->command;
    const GPtrArray *operands = invocation->operands;

    if (operands->len == 0 && command->missing && !(command->takes_many && invocation->has_tags))
        return invocation_refuse(invocation, "%s needs %s", command->name, command->missing);
    if (operands->len > 1 && command->trailing)
        return invocation_refuse(invocation,
                                 "'%s' is one too many: put -- before %s's own arguments",
                                 (char *)operands->pdata[1], command->name);
    if (operands->len > 1 && !command->takes_many)
        return invocation_refuse(invocation, "'%s' is one too many: the form is guestip %s %s",
                                 (char *)operands->pdata[1], command->name, command->operands);
    if (command->id == COMMAND_TERRAFORM && strcmp(operands->pdata[0], "use") != 0)
        return invocation_refuse(invocation, "unknown command 'terraform %s'",
                                 (char *)operands->pdata[0]);
    return true;
}

static bool check_combinations(Invocation *invocation)
{
    if (invocation->insecure && (invocation->ca_file || invocation->fingerprint))
        return invocation_refuse(invocation, "--insecure contradicts %s",
                                 invocation->ca_file ? "--ca-file" : "--fingerprint");
    if (invocation->use.undo + invocation->use.check + invocation->use.init > 1)
        return invocation_refuse(invocation, "give only one of --undo, --check and --init");
    if (invocation->command->id == COMMAND_CHECK && invocation->format->shows_host_keys)
        return invocation_refuse(invocation, "a saved reply has no host keys for '%s'",
                                 invocation->format->name);
    if (invocation->command->id == COMMAND_WATCH && invocation->format != format_find("json"))
        return invocation_refuse(invocation, "watch prints only json, not '%s'",
                                 invocation->format->name);
    return true;
}

static bool check_ca_file(Invocation *invocation)
{
    if (!invocation->ca_file || access(invocation->ca_file, R_OK) == 0)
        return true;
    return invocation_refuse(invocation, "--ca-file: cannot read '%s': %s", invocation->ca_file,
                             g_strerror(errno));
}

/* Sets the defaults that depend on the command. Options are applied afterwards, and replace
 * them. */
static void set_defaults(Invocation *invocation)
{
    const CommandId command = invocation->command->id;

    invocation->format = format_find(command == COMMAND_WATCH ? "json" : "plain");
    if (command == COMMAND_SSH || command == COMMAND_CONNECT)
        guestip_request_set_port(invocation->request, SSH_PORT);
    guestip_request_set_ssh(invocation->request, command == COMMAND_SSH);
}

/* ssh gives up if its KnownHostsCommand fails. So only `wait` fails when the keys cannot be
 * read, while `get` and `list` warn. */
static GuestipHostKeys wanted_host_keys(const Invocation *invocation)
{
    if (invocation->command->id == COMMAND_SSH)
        return GUESTIP_HOST_KEYS_OPTIONAL;
    if (!invocation->format->shows_host_keys)
        return GUESTIP_HOST_KEYS_NONE;
    return invocation->command->id == COMMAND_WAIT ? GUESTIP_HOST_KEYS_REQUIRED
                                                   : GUESTIP_HOST_KEYS_OPTIONAL;
}

bool parse_command_line(Invocation *invocation, int argc, char **argv)
{
    g_autoptr(GArray) given = g_array_new(false, false, sizeof(GivenOption));
    invocation->operands = g_ptr_array_new();
    if (!collect_words(invocation, argc, argv, given))
        return false;
    take_trailing_operands(invocation);
    if (!take_command(invocation))
        return false;
    if (invocation->help || invocation->version)
        return true;

    invocation->request = guestip_request_new(invocation->command->mode);
    set_defaults(invocation);
    for (size_t i = 0; i < given->len; i++) {
        const GivenOption *entry = &g_array_index(given, GivenOption, i);
        if (!option_apply(entry->option, entry->value, invocation))
            return false;
    }
    guestip_request_set_host_keys(invocation->request, wanted_host_keys(invocation));
    return check_operands(invocation) && check_combinations(invocation) &&
           check_ca_file(invocation);
}
