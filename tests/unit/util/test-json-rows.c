/* Reading a long JSON list one row at a time. */
#include "support.h"
#include "util/json-input.h"

#include <string.h>

static void append_name(json_object *row, void *names)
{
    g_string_append_printf(names, "%s;", json_member_string(row, "name"));
}

static json_object *read_rows(const char *text, GString *names, GError **error)
{
    const JsonOptions options = { .take_row = append_name, .data = names };
    return json_read_with(text, strlen(text), &options, error);
}

static void test_only_objects_in_the_list_are_rows(void)
{
    static const char text[] =
        "{\"x\": {\"y\": {\"name\": \"no\"}}, \"data\": [{\"name\": \"}\\\"\", "
        "\"z\": [{}]}, 5, [{\"name\": \"no\"}], {\"name\": \"é\"}]}";
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(json_object) rest = read_rows(text, names, NULL);

    g_assert_cmpstr(names->str, ==, "}\";é;");
    g_assert_cmpuint(json_object_array_length(json_member(rest, "data", json_type_array)), ==, 4);
}

static void test_errors_are_those_of_the_whole_text(void)
{
    static const char text[] = "{\"data\": [{\"name\":\n\"a\"},\n{\"name\": \"b\", \"n\": [1]}]}";

    for (size_t size = 1; size < strlen(text); size++) {
        g_autofree char *cut = g_strndup(text, size);
        g_autoptr(GString) names = g_string_new(NULL);
        g_autoptr(GError) by_rows = NULL;
        g_autoptr(GError) whole = NULL;

        g_assert_null(read_rows(cut, names, &by_rows));
        g_assert_null(json_read(cut, size, &whole));
        g_assert_cmpstr(by_rows->message, ==, whole->message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json-rows/which", test_only_objects_in_the_list_are_rows);
    g_test_add_func("/json-rows/errors", test_errors_are_those_of_the_whole_text);
    return g_test_run();
}
