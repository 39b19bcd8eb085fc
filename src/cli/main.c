/* The guestip command. It parses its arguments and runs one command, all through the library's
 * public API. */
#include "cli/check-command.h"
#include "cli/completion/complete.h"
#include "cli/connect-command.h"
#include "cli/help.h"
#include "cli/parse.h"
#include "cli/print.h"
#include "cli/process.h"
#include "cli/ssh-command.h"
#include "cli/terraform/use.h"
#include "cli/wait-command.h"

#include <stdlib.h>
#include <string.h>

static int print_version(void)
{
    g_autofree char *line = g_strdup_printf("guestip %s\n", guestip_version());
    print_output(line);
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], COMPLETE_WORD) == 0)
        return complete_command(argc - 1, argv + 1);

    g_auto(Invocation) invocation = { 0 };
    if (!parse_command_line(&invocation, argc, argv))
        return help_refuse(invocation.command, invocation.error);

    if (invocation.help) {
        help_print(invocation.command);
        return EXIT_SUCCESS;
    }
    if (invocation.version)
        return print_version();

    g_autoptr(GuestipError) error = NULL;
    GuestipCancel *cancel = process_catch_signals(&error);
    if (!cancel)
        return help_refuse_error(invocation.command, error);

    if (invocation.command->id == COMMAND_TERRAFORM)
        return terraform_use(&invocation.use);
    if (invocation.command->id == COMMAND_CHECK)
        return check_command(&invocation);
    if (invocation.command->id == COMMAND_SSH)
        return ssh_command(&invocation, cancel);
    if (invocation.command->id == COMMAND_CONNECT)
        return connect_command(&invocation, cancel);
    return wait_command(&invocation, cancel);
}

int main(int argc, char **argv)
{
    process_prepare();
    const int status = dispatch(argc, argv);
    return process_finish(print_finish(status));
}
