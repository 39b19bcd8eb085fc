/* The refusals and warnings that the checks of a project find. */
#include "cli/terraform/problems.h"

#include "cli/print.h"

#include <guestip.h>

void problems_clear(Problems *problems)
{
    g_clear_list(&problems->lines, g_free);
    problems->n_refusals = 0;
}

G_GNUC_PRINTF(4, 0)
static void add_line(Problems *problems, const HclNode *where, const char *label,
                     const char *format, va_list arguments)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (where)
        g_string_printf(line, "%s:%u: ", where->file, where->line);
    g_string_append(line, label);
    g_string_append_vprintf(line, format, arguments);
    problems->lines = g_list_prepend(problems->lines, guestip_printable(line->str));
}

void problems_refuse(Problems *problems, const HclNode *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(problems, where, "", format, arguments);
    va_end(arguments);
    problems->n_refusals++;
}

void problems_warn(Problems *problems, const HclNode *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(problems, where, "warning: ", format, arguments);
    va_end(arguments);
}

void problems_take(Problems *problems, Problems *more)
{
    problems->lines = g_list_concat(more->lines, problems->lines);
    problems->n_refusals += more->n_refusals;
    *more = (Problems){ 0 };
}

void problems_print(const Problems *problems)
{
    for (const GList *line = g_list_last(problems->lines); line; line = line->prev)
        print_message("%s", (const char *)line->data);
}

HclNode *problems_read(Problems *problems, const char *path, char **text)
{
    g_autoptr(GError) error = NULL;
    HclNode *root = hcl_read(path, text, &error);
    if (!root)
        problems_refuse(problems, NULL, "%s", error->message);
    return root;
}
