/* JSON from guests, servers and files, read within the limits. */
#include "util/json-input.h"

#include "util/input-limits.h"
#include "util/json-strict.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

enum {
    EXCERPT_CHARACTERS = 40
};

/* json-c spends some 800 bytes on an object, so 16 MiB of "{}," would cost gigabytes. A reply at
 * the limits of interfaces and addresses has 130,000 objects and arrays, and 500,000 values. */
enum {
    MAX_CONTAINERS = 200000,
    MAX_VALUES = 1000000
};

static bool check_size(size_t size, GError **error)
{
    if (size <= MAX_REPLY_BYTES)
        return true;
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "The reply is larger than the limit of %d MiB.", MAX_REPLY_MIB);
    return false;
}

/* Describes the limit that the text is past, or returns NULL. Its syntax is left to the parser. */
static const char *limit_passed(const GString *text)
{
    size_t containers = 0;
    size_t values = 0;
    long depth = 0;
    bool in_string = false;

    for (size_t i = 0; i < text->len && depth <= MAX_REPLY_DEPTH; i++) {
        const char character = text->str[i];
        if (character == '"') {
            in_string = !in_string;
        } else if (in_string) {
            i += character == '\\';
        } else if (character == '{' || character == '[') {
            containers++;
            depth++;
        } else if (character == '}' || character == ']') {
            depth--;
        } else if (character == ',') {
            values++;
        }
    }

    if (depth > MAX_REPLY_DEPTH)
        return "is nested deeper than the limit of 64 levels";
    if (containers > MAX_CONTAINERS)
        return "has more than the limit of 200,000 objects and arrays";
    return values > MAX_VALUES ? "has more than the limit of 1,000,000 values" : NULL;
}

static bool check_complexity(const GString *text, GError **error)
{
    const char *problem = limit_passed(text);
    if (problem)
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY, "The reply %s.", problem);
    return !problem;
}

static void set_syntax_error(const GString *text, size_t offset, const char *problem,
                             const JsonOptions *options, GError **error)
{
    size_t line = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (text->str[i] == '\n' || (text->str[i] == '\r' && text->str[i + 1] != '\n')) {
            line++;
            line_start = i + 1;
        }
    }

    /* Nothing is quoted from text that holds a secret. The error may lie in the middle of the
     * secret, and the rest of it could then not be recognized and hidden. */
    const char *rest = text_has_secret(text->str, options->secrets) ? "" : text->str + offset;
    g_autofree char *excerpt = text_excerpt(rest, EXCERPT_CHARACTERS);
    g_autofree char *place = *excerpt ? g_strdup_printf(", before \"%s\"", excerpt) : g_strdup("");
    const glong column = g_utf8_strlen(text->str + line_start, (gssize)(offset - line_start)) + 1;
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "The reply is not JSON: %s at line %zu, column %ld%s.", problem, line, column,
                place);
}

static bool check_start(const GString *text, const JsonOptions *options, GError **error)
{
    const size_t start = strspn(text->str, " \t\r\n");
    const char *nul = memchr(text->str, '\0', text->len);

    if (start == text->len) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY, "The reply is empty.");
        return false;
    }
    if (nul) {
        set_syntax_error(text, nul - text->str,
                         "a NUL byte (is it UTF-16 without a byte order mark?)", options, error);
        return false;
    }
    if (text->str[start] != '{' && text->str[start] != '[') {
        set_syntax_error(text, start, "'{' or '[' expected", options, error);
        return false;
    }
    return true;
}

static json_object *parse(const GString *text, const JsonOptions *options, GError **error)
{
    /* json-c counts the innermost value as a level. */
    g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_REPLY_DEPTH + 1);

    json_object *value = json_parse_strictly(tokener, text->str, (int)text->len);
    if (value)
        return value;

    const enum json_tokener_error problem = json_tokener_get_error(tokener);
    const size_t offset = MIN(json_tokener_get_parse_end(tokener), text->len);
    if (problem == json_tokener_continue)
        set_syntax_error(text, offset, "it is cut off", options, error);
    else
        set_syntax_error(text, offset, json_tokener_error_desc(problem), options, error);
    return NULL;
}

/* Reads the object from start to end, and leaves a 0 in its place, padded so that all else keeps
 * its position. An object that is broken stays, for the parser of the whole text to explain. */
static bool take_row(char *start, char *end, json_tokener *tokener, const JsonOptions *options)
{
    g_autofree char *text = g_strndup(start, end - start);

    json_tokener_reset(tokener);
    g_autoptr(json_object) row = json_parse_strictly(tokener, text, (int)(end - start));
    if (!row)
        return false;

    options->take_row(row, options->data);
    *start = '0';
    for (char *at = start + 1; at < end; at++) {
        if (*at != '\n' && *at != '\r')
            *at = ' ';
    }
    return true;
}

static void take_rows(GString *text, const JsonOptions *options)
{
    g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_REPLY_DEPTH + 1);
    char *row = NULL;
    long depth = 0;
    bool in_list = false;
    bool in_string = false;

    for (char *at = text->str; at < text->str + text->len; at++) {
        if (*at == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += *at == '\\';
        } else if (*at == '{' || *at == '[') {
            if (depth == 1)
                in_list = *at == '[';
            if (depth++ == 2)
                row = in_list && *at == '{' ? at : NULL;
        } else if ((*at == '}' || *at == ']') && --depth == 2 && row) {
            if (!take_row(row, at + 1, tokener, options))
                return;
        }
    }
}

json_object *json_read_with(const void *data, size_t size, const JsonOptions *options,
                            GError **error)
{
    if (!check_size(size, error))
        return NULL;

    g_autoptr(GString) text = text_decode(data, size, error);
    if (!text || !check_start(text, options, error) || !check_complexity(text, error))
        return NULL;
    if (options->take_row)
        take_rows(text, options);
    return parse(text, options, error);
}

json_object *json_read(const void *data, size_t size, GError **error)
{
    return json_read_with(data, size, &(JsonOptions){ 0 }, error);
}

json_object *json_member(json_object *object, const char *key, json_type type)
{
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *json_member_string(json_object *object, const char *key)
{
    return json_object_get_string(json_member(object, key, json_type_string));
}

/* A reply that has been through another program may have 24.0 for 24. */
static bool is_whole_number(json_object *value)
{
    if (json_object_is_type(value, json_type_double))
        return json_object_get_double(value) == (double)json_object_get_int64(value);
    return json_object_is_type(value, json_type_int);
}

int64_t json_member_int(json_object *object, const char *key, int64_t fallback)
{
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);

    gint64 number = fallback;
    if (is_whole_number(member) || json_object_is_type(member, json_type_boolean))
        number = json_object_get_int64(member);
    else if (json_object_is_type(member, json_type_string))
        g_ascii_string_to_signed(json_object_get_string(member), 10, G_MININT64, G_MAXINT64,
                                 &number, NULL);
    return number;
}
