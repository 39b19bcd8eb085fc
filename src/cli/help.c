/* The help texts, which are made from the tables of commands and options. */
#include "cli/help.h"

#include "cli/exit-status.h"
#include "cli/options.h"
#include "cli/print.h"

static const char general_examples[] =
    "  guestip ssh debian@web                    log in to a libvirt VM\n"
    "  guestip wait -4 -6 proxmox://pve.lan#100  both families, on one NIC\n"
    "  guestip wait --ssh qga:///run/vm/qga.sock plain QEMU, until sshd answers\n"
    "  guestip list --format ansible 'web-*'     an inventory\n";

static const char closing[] =
    "\nExit status: 0 ready, 1 failed, 2 usage, 3 not ready, 124 timed out.\n"
    "See also 'guestip COMMAND --help', and 'man guestip' for rules and credentials.\n";

static void append_overview(GString *out)
{
    g_string_append(out, "Usage: guestip COMMAND [OPTION]... [TARGET]...\n\n"
                         "Waits until a virtual machine has an IP address that you can use, and\n"
                         "prints it. A TARGET is VM, URI#VM or qga:///PATH.\n\nCommands:\n");
    for (const Command *command = commands; command->name; command++) {
        g_autofree char *form = g_strdup_printf("%s %s", command->name, command->operands);
        g_string_append_printf(out, "  %-24s%s\n", form, command->summary);
    }
}

static void append_options(GString *out, const Command *command)
{
    const char *heading = NULL; /* printed only if the command has an option under it */

    for (const Option *option = options; option->help; option++) {
        if (option->section)
            heading = option->section;
        if (command && !(option->commands & command->id))
            continue;
        if (heading)
            g_string_append_printf(out, "\n%s:\n", g_steal_pointer(&heading));

        g_autofree char *synopsis = option_synopsis(option);
        g_string_append_printf(out, "  %-24s%s\n", synopsis, option->help);
    }
}

void help_print(const Command *command)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (command) {
        g_autofree char *synopsis = command_synopsis(command);
        g_string_printf(out, "Usage: %s\n\n%s", synopsis, command->description);
    } else {
        append_overview(out);
    }

    append_options(out, command);
    g_string_append_printf(out, "\nExamples:\n%s", command ? command->examples : general_examples);
    if (!command)
        g_string_append(out, closing);
    print_output(out->str);
}

int help_refuse(const Command *command, const char *message)
{
    print_message("%s\nTry 'guestip %s%s--help'.", message, command ? command->name : "",
                  command ? " " : "");
    return EXIT_USAGE;
}

int help_refuse_error(const Command *command, const GuestipError *error)
{
    if (guestip_error_get_code(error) == GUESTIP_ERROR_INVALID)
        return help_refuse(command, guestip_error_get_message(error));

    print_message("%s", guestip_error_get_message(error));
    return EXIT_FAILED;
}
