/* A parser for the structure of HCL. It also reads JSON, which is nearly a subset of HCL's
 * expressions. It is our own because no distribution has an HCL library for C, and json-c keeps
 * no line numbers.
 *
 * It only finds where each part ends, and is lenient about the rest, since Terraform will judge
 * the file itself. Its messages quote nothing from the file, because the CLI configuration holds
 * credentials. */
#include "cli/terraform/hcl.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_DEPTH 256
#define MAX_FILE_MIB 16

typedef struct {
    const char *file;
    const char *text;
    const char *at;
    unsigned line;
    unsigned depth;
    bool is_json;
    const char *problem; /* the first error; `at` is then at the end of the text */
    unsigned problem_line;
} Parser;

static HclNode *parse_expression(Parser *parser, const char *stops);

/* Notes the error, and skips the rest of the text, so that every loop of the parser ends. */
static void fail(Parser *parser, unsigned line, const char *problem)
{
    if (!parser->problem) {
        parser->problem = problem;
        parser->problem_line = line;
    }
    parser->at += strlen(parser->at);
}

static void advance(Parser *parser, size_t count)
{
    for (; count > 0 && *parser->at; count--)
        parser->line += *parser->at++ == '\n';
}

/* This avoids g_str_has_prefix(), which may call strlen() on the whole rest of the file. */
static bool looking_at(const Parser *parser, const char *word)
{
    return strncmp(parser->at, word, strlen(word)) == 0;
}

static bool take(Parser *parser, const char *word)
{
    if (!looking_at(parser, word))
        return false;
    advance(parser, strlen(word));
    return true;
}

static void skip_block_comment(Parser *parser)
{
    const unsigned line = parser->line;
    while (!take(parser, "*/")) {
        if (!*parser->at) {
            fail(parser, line, "this comment does not end");
            return;
        }
        advance(parser, 1);
    }
}

static void skip_space(Parser *parser, bool across_lines)
{
    while (true) {
        if (g_ascii_isspace(*parser->at) && (across_lines || *parser->at != '\n'))
            advance(parser, 1);
        else if (looking_at(parser, "#") || looking_at(parser, "//"))
            advance(parser, strcspn(parser->at, "\n"));
        else if (take(parser, "/*"))
            skip_block_comment(parser);
        else
            return;
    }
}

static HclNode *node_new(const Parser *parser, HclNodeKind kind)
{
    HclNode *node = g_new0(HclNode, 1);
    node->kind = kind;
    node->written = parser->is_json ? HCL_WRITTEN_AS_JSON : HCL_WRITTEN_AS_ARGUMENT;
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)hcl_node_free);
    node->file = parser->file;
    node->line = parser->line;
    return node;
}

/* Drops the contents of a node whose value cannot be known without evaluating it. */
static void reduce_to_expression(HclNode *node)
{
    node->kind = HCL_EXPRESSION;
    g_clear_pointer(&node->text, g_free);
    g_ptr_array_set_size(node->children, 0);
}

static void enter_nesting(Parser *parser)
{
    if (++parser->depth > MAX_DEPTH)
        fail(parser, parser->line, "this is nested more than " G_STRINGIFY(MAX_DEPTH) " deep");
}

/* Parses what follows an opening bracket, up to and including the closing one. */
static HclNode *parse_list(Parser *parser, const char *closer)
{
    HclNode *list = node_new(parser, HCL_LIST);
    for (skip_space(parser, true); !take(parser, closer); skip_space(parser, true)) {
        if (strchr(")]}", *parser->at)) { /* strchr() also finds the NUL at the end */
            fail(parser, list->line, "this bracket is not closed");
            break;
        }
        if (!take(parser, ","))
            g_ptr_array_add(list->children, parse_expression(parser, ","));
    }
    return list;
}

static HclNode *parse_as_expression(Parser *parser, const char *closer)
{
    HclNode *node = parse_list(parser, closer);
    reduce_to_expression(node);
    return node;
}

static void append_escape(Parser *parser, GString *out)
{
    static const char letters[] = "nrt";
    static const char meanings[] = "\n\r\t";

    const char letter = *parser->at;
    advance(parser, 1);
    if (letter == 'u' || letter == 'U') {
        gunichar character = 0;
        for (int i = letter == 'u' ? 4 : 8; i > 0 && g_ascii_isxdigit(*parser->at); i--)
            character = character * 16 + g_ascii_xdigit_value(*parser->at++);
        g_string_append_unichar(out, g_unichar_validate(character) ? character : 0xfffd);
    } else {
        const char *known = strchr(letters, letter);
        g_string_append_c(out, known ? meanings[known - letters] : letter);
    }
}

/* Parses what follows an opening quotation mark. */
static HclNode *parse_string(Parser *parser)
{
    HclNode *node = node_new(parser, HCL_STRING);
    GString *text = g_string_new(NULL);
    bool is_template = false;

    while (!take(parser, "\"")) {
        if (!*parser->at || *parser->at == '\n') {
            fail(parser, node->line, "this string does not end");
            break;
        }
        if (take(parser, "\\")) {
            append_escape(parser, text);
        } else if (take(parser, "$${") || take(parser, "%%{")) {
            g_string_append_len(text, parser->at - 2, 2);
        } else if (take(parser, "${") || take(parser, "%{")) {
            is_template = true;
            if (!parser->is_json) /* in JSON, a template's own quotation marks are escaped */
                hcl_node_free(parse_list(parser, "}"));
        } else {
            g_string_append_c(text, *parser->at++);
        }
    }

    node->text = g_string_free(text, false);
    if (is_template)
        reduce_to_expression(node);
    return node;
}

static char *take_word(Parser *parser)
{
    const char *start = parser->at;
    while (g_ascii_isalnum(*parser->at) || (unsigned char)*parser->at >= 0x80 ||
           (*parser->at && strchr("_-.", *parser->at)))
        parser->at++;
    return g_strndup(start, parser->at - start);
}

/* Parses what follows "<<". */
static HclNode *parse_heredoc(Parser *parser)
{
    HclNode *node = node_new(parser, HCL_EXPRESSION);
    take(parser, "-");
    g_autofree char *marker = take_word(parser);

    advance(parser, strcspn(parser->at, "\n"));
    while (take(parser, "\n")) {
        g_autofree char *line = g_strndup(parser->at, strcspn(parser->at, "\n"));
        advance(parser, strlen(line));
        if (strcmp(g_strstrip(line), marker) == 0)
            return node;
    }
    fail(parser, node->line, "this heredoc does not end");
    return node;
}

static bool starts_for_expression(const Parser *parser)
{
    return looking_at(parser, "for") && g_ascii_isspace(parser->at[strlen("for")]);
}

/* Parses what follows the "{" of an object in an expression. */
static HclNode *parse_object(Parser *parser)
{
    const unsigned line = parser->line;
    skip_space(parser, true);
    if (starts_for_expression(parser))
        return parse_as_expression(parser, "}");

    HclNode *object = node_new(parser, HCL_OBJECT);
    for (; !take(parser, "}"); skip_space(parser, true)) {
        if (take(parser, ","))
            continue;
        g_autoptr(HclNode) key = parse_expression(parser, "=:,");
        if (!take(parser, "=") && !take(parser, ":")) {
            fail(parser, *parser->at ? key->line : line,
                 "a key and its value, or }, should follow");
            break;
        }

        HclNode *value = parse_expression(parser, parser->is_json ? "," : ",\n");
        value->key = g_strdup(key->text ? key->text : "");
        value->line = key->line;
        g_ptr_array_add(object->children, value);
    }
    return object;
}

/* Parses one value, one part in brackets, or one character of an operator. */
static HclNode *parse_term(Parser *parser)
{
    const size_t start = parser->at - parser->text;
    if (take(parser, "\"")) {
        HclNode *string = parse_string(parser);
        string->start = start;
        string->end = parser->at - parser->text;
        return string;
    }
    if (take(parser, "<<"))
        return parse_heredoc(parser);
    if (take(parser, "{"))
        return parse_object(parser);
    if (take(parser, "("))
        return parse_as_expression(parser, ")");
    if (take(parser, "[")) {
        skip_space(parser, true);
        return starts_for_expression(parser) ? parse_as_expression(parser, "]")
                                             : parse_list(parser, "]");
    }

    HclNode *node = node_new(parser, HCL_WORD);
    node->text = take_word(parser);
    if (!*node->text) {
        reduce_to_expression(node);
        advance(parser, 1);
    }
    return node;
}

/* Parses up to a closing bracket or any character of `stops`. Anything longer than one term
 * becomes an HCL_EXPRESSION. */
static HclNode *parse_expression(Parser *parser, const char *stops)
{
    const bool across_lines = !strchr(stops, '\n');
    HclNode *node = NULL;

    enter_nesting(parser);
    skip_space(parser, across_lines);
    while (!strchr(")]}", *parser->at) && !strchr(stops, *parser->at)) {
        HclNode *term = parse_term(parser);
        if (node) {
            hcl_node_free(term);
            reduce_to_expression(node);
        } else {
            node = term;
        }
        skip_space(parser, across_lines);
    }
    parser->depth--;
    return node ? node : node_new(parser, HCL_EXPRESSION);
}

/* Takes the name of an argument or a block, or a block's label. Returns NULL if there is none
 * here. */
static char *take_name(Parser *parser)
{
    if (take(parser, "\"")) {
        g_autoptr(HclNode) string = parse_string(parser);
        return g_steal_pointer(&string->text);
    }
    g_autofree char *word = take_word(parser);
    return *word ? g_steal_pointer(&word) : NULL;
}

static void parse_body(Parser *parser, HclNode *body, bool is_file);

/* Parses an argument or a block. Each label of a block opens one more object. */
static HclNode *parse_member(Parser *parser)
{
    const unsigned line = parser->line;
    const size_t start = parser->at - parser->text;
    char *name = take_name(parser);
    if (!name) {
        fail(parser, line, "an argument or a block should stand here");
        return node_new(parser, HCL_EXPRESSION);
    }

    HclNode *node = NULL;
    skip_space(parser, false);
    if (take(parser, "=")) {
        node = parse_expression(parser, "\n");
    } else {
        node = node_new(parser, HCL_OBJECT);
        node->written = HCL_WRITTEN_AS_BLOCK;
        enter_nesting(parser);
        if (take(parser, "{"))
            parse_body(parser, node, false);
        else
            g_ptr_array_add(node->children, parse_member(parser));
        parser->depth--;
    }

    node->key = name;
    node->line = line;
    node->start = start;
    node->end = parser->at - parser->text;
    return node;
}

static void parse_body(Parser *parser, HclNode *body, bool is_file)
{
    for (skip_space(parser, true); *parser->at; skip_space(parser, true)) {
        if (!is_file && take(parser, "}"))
            return;
        g_ptr_array_add(body->children, parse_member(parser));
    }
    if (!is_file)
        fail(parser, body->line, "this block is not closed");
}

static HclNode *parse_file(Parser *parser)
{
    take(parser, "\xef\xbb\xbf");
    if (!parser->is_json) {
        HclNode *body = node_new(parser, HCL_OBJECT);
        parse_body(parser, body, true);
        return body;
    }

    HclNode *value = parse_expression(parser, "");
    if (*parser->at || (value->kind != HCL_OBJECT && value->kind != HCL_LIST))
        fail(parser, parser->line, "this is not one JSON object");
    return value;
}

static char *read_text(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_MIB << 20)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: this is not a regular file of at most %d MiB", path, MAX_FILE_MIB);
        return NULL;
    }

    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (strlen(text) != size) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: this looks like UTF-16, and Terraform reads only UTF-8", path);
        return NULL;
    }
    /* In a file whose lines end in CR alone, a comment on the first line would hide all the
     * rest. */
    if (strchr(text, '\r') && !strchr(text, '\n') && !g_str_has_suffix(path, ".json")) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: its lines end in CR alone, and Terraform reads only LF or CRLF", path);
        return NULL;
    }
    return g_steal_pointer(&text);
}

HclNode *hcl_parse(const char *path, const char *text, GError **error)
{
    Parser parser = {
        .file = g_intern_string(path),
        .text = text,
        .at = text,
        .line = 1,
        .is_json = g_str_has_suffix(path, ".json"),
    };
    g_autoptr(HclNode) root = parse_file(&parser);
    if (parser.problem) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: %s", path, parser.problem_line,
                    parser.problem);
        return NULL;
    }
    return g_steal_pointer(&root);
}

HclNode *hcl_read(const char *path, char **text, GError **error)
{
    g_autofree char *contents = read_text(path, error);
    HclNode *root = contents ? hcl_parse(path, contents, error) : NULL;
    if (root && text)
        *text = g_steal_pointer(&contents);
    return root;
}
