/* What the checks of a project have to say. */
#include "cli/terraform/problems.h"

#include "cli/print.h"

#include <guestip.h>

G_GNUC_PRINTF(3, 0)
static void say(const Node *where, const char *label, const char *format, va_list arguments)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (where)
        g_string_printf(line, "%s:%u: ", where->file, where->line);
    g_string_append(line, label);
    g_string_append_vprintf(line, format, arguments);

    g_autofree char *shown = guestip_printable(line->str);
    print_message("%s", shown);
}

void problems_refuse(Problems *problems, const Node *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(where, "", format, arguments);
    va_end(arguments);
    problems->n_refusals++;
}

void problems_warn(const Node *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(where, "warning: ", format, arguments);
    va_end(arguments);
}

Node *problems_read(Problems *problems, const char *path, char **text)
{
    g_autoptr(GError) error = NULL;
    Node *root = hcl_read(path, text, &error);
    if (!root)
        problems_refuse(problems, NULL, "%s", error->message);
    return root;
}
