/* Prints the command's reference page. It reads the template that is its argument, and replaces
 * each @NAME@ there with Markdown that it makes from the command's own tables and limits. */
#include "cli/output/formats.h"
#include "cli/reference/command-docs.h"
#include "cli/reference/option-docs.h"
#include "util/input-limits.h"

#include <stdio.h>
#include <stdlib.h>

static void append_synopses(GString *out)
{
    for (const Command *command = commands; command->name; command++) {
        g_autofree char *synopsis = command_synopsis(command);
        g_string_append_printf(out, "%s\n", synopsis);
    }
}

static void append_example(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    g_string_append(out, "```sh\n");
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(out, "%s\n", g_strchug(*line));
    g_string_append(out, "```\n\n");
}

/* The operand of `terraform` is a fixed word, and so a part of the command's name. */
static const char *full_name(const Command *command)
{
    return command->id == COMMAND_TERRAFORM ? "terraform use" : command->name;
}

static void append_commands(GString *out)
{
    for (const Command *command = commands; command->name; command++) {
        g_string_append_printf(out, "### `guestip %s`\n\n%s\n\n", full_name(command),
                               command_doc(command->id));
        append_example(out, command->examples);
    }
}

static void append_commands_that_take(GString *out, const Option *option)
{
    const char *separator = "- Commands: ";

    for (const Command *command = commands; command->name; command++) {
        if (option->commands & command->id) {
            g_string_append_printf(out, "%s`%s`", separator, full_name(command));
            separator = ", ";
        }
    }
    g_string_append_c(out, '\n');
}

static void append_option(GString *out, const Option *option)
{
    const OptionDoc *doc = option_doc(option->id);
    g_autofree char *spelling = option_spelling(option);
    g_autofree char *synopsis = option_synopsis(option);

    if (!doc)
        g_error("%s needs an entry in option-docs.c", spelling);

    g_string_append_printf(out, "### `%s`\n\n- Usage: `%s`\n", spelling, synopsis);
    append_commands_that_take(out, option);
    if (doc->variable)
        g_string_append_printf(out, "- Environment: `%s`\n", doc->variable);
    if (doc->default_text)
        g_string_append_printf(out, "- Default: %s\n", doc->default_text);
    g_string_append_printf(out, "\n%s\n\n", doc->text);
    append_example(out, doc->example);
}

static void append_options(GString *out)
{
    for (const Option *option = options; option->help; option++) {
        if (option->section)
            g_string_append_printf(out, "## Options: %s\n\n", option->section);
        append_option(out, option);
    }
}

static void append_formats(GString *out)
{
    for (const Format *format = formats; format->name; format++)
        g_string_append_printf(out, "### `%s`\n\n%s\n\n", format->name, format->doc);
}

static void fill_text(GString *page, const char *placeholder, void (*append)(GString *out))
{
    g_autoptr(GString) text = g_string_new(NULL);

    append(text);
    g_string_replace(page, placeholder, g_strchomp(text->str), 0);
}

/* Writes 100000 as "100,000". */
static void fill_number(GString *page, const char *placeholder, int number)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%d", number);
    for (gssize place = (gssize)text->len - 3; place > 0; place -= 3)
        g_string_insert_c(text, place, ',');
    g_string_replace(page, placeholder, text->str, 0);
}

#define FILL_LIMIT(page, name) fill_number(page, "@" #name "@", name)

int main(int argc, char **argv)
{
    g_autofree char *template = NULL;
    g_autoptr(GError) error = NULL;

    if (argc != 2 || !g_file_get_contents(argv[1], &template, NULL, &error)) {
        g_printerr("%s\n", error ? error->message : "usage: print-reference TEMPLATE");
        return EXIT_FAILURE;
    }

    g_autoptr(GString) page = g_string_new(template);
    fill_text(page, "@SYNOPSES@", append_synopses);
    fill_text(page, "@COMMANDS@", append_commands);
    fill_text(page, "@OPTIONS@", append_options);
    fill_text(page, "@FORMATS@", append_formats);

    /* The limits come last, because the texts of the options name some of them. */
    FILL_LIMIT(page, MAX_REPLY_MIB);
    FILL_LIMIT(page, MAX_REPLY_DEPTH);
    FILL_LIMIT(page, MAX_INTERFACES);
    FILL_LIMIT(page, MAX_ADDRESSES);
    FILL_LIMIT(page, MAX_RULES);
    FILL_LIMIT(page, MAX_BLOCKS);
    return fputs(page->str, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
