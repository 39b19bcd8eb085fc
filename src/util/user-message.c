/* A message for a person, in which advice is kept as data. */
#include "util/user-message.h"

#include "util/text.h"

#include <string.h>

typedef struct {
    AdviceKind advice; /* ADVICE_NONE for plain text */
    char *text;        /* the plain text, or the advice's value, which may be NULL */
} Part;

struct Message {
    GArray *parts; /* of Part */
};

static void part_clear(void *part)
{
    g_free(((Part *)part)->text);
}

static const Part *part_at(const Message *message, guint index)
{
    return &g_array_index(message->parts, Part, index);
}

static void add_part(Message *message, AdviceKind advice, const char *text)
{
    const Part part = { advice, g_strdup(text) };
    g_array_append_vals(message->parts, &part, 1);
}

Message *message_new(const char *text)
{
    Message *message = g_new(Message, 1);

    message->parts = g_array_new(false, false, sizeof(Part));
    g_array_set_clear_func(message->parts, part_clear);
    if (text)
        message_append_text(message, text);
    return message;
}

Message *message_new_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return message_new(text);
}

Message *message_copy(const Message *message)
{
    Message *copy = message_new(NULL);

    for (guint i = 0; i < message->parts->len; i++)
        add_part(copy, part_at(message, i)->advice, part_at(message, i)->text);
    return copy;
}

void message_free(void *message)
{
    if (!message)
        return;
    g_array_unref(((Message *)message)->parts);
    g_free(message);
}

void message_append_text(Message *message, const char *text)
{
    if (*text)
        add_part(message, ADVICE_NONE, text);
}

Message *message_advise(Message *message, AdviceKind kind, const char *value)
{
    if (kind != ADVICE_NONE)
        add_part(message, kind, value);
    return message;
}

void message_append_printable(Message *message, const Message *other, size_t max_characters)
{
    for (guint i = 0; i < other->parts->len; i++) {
        const Part *part = part_at(other, i);
        g_autofree char *excerpt = part->text ? text_excerpt(part->text, max_characters) : NULL;

        add_part(message, part->advice, excerpt);
    }
}

static gboolean messages_equal(const void *first, const void *second)
{
    const Message *a = first;
    const Message *b = second;

    if (a->parts->len != b->parts->len)
        return false;

    for (guint i = 0; i < a->parts->len; i++) {
        if (part_at(a, i)->advice != part_at(b, i)->advice ||
            g_strcmp0(part_at(a, i)->text, part_at(b, i)->text) != 0)
            return false;
    }
    return true;
}

void message_list_add_once(GPtrArray *list, Message *message)
{
    if (g_ptr_array_find_with_equal_func(list, message, messages_equal, NULL))
        message_free(message);
    else
        g_ptr_array_add(list, message);
}

static void append_advice(GString *out, const Part *part, AdviceWording wording, void *data)
{
    g_autofree char *value = part->text ? text_printable(part->text) : NULL;
    g_autofree char *sentence = wording(part->advice, value, data);

    if (*sentence && out->len > 0 && out->str[out->len - 1] != ' ')
        g_string_append_c(out, ' ');
    text_append_printable(out, sentence);
}

char *message_word(const Message *message, AdviceWording wording, void *data)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < message->parts->len; i++) {
        const Part *part = part_at(message, i);

        if (part->advice == ADVICE_NONE)
            g_string_append(out, part->text);
        else
            append_advice(out, part, wording, data);
    }
    return g_string_free(out, false);
}

char *message_fill_in(const char *sentence, const char *value, const char *quoted)
{
    GString *out = g_string_new(NULL);

    while (*sentence) {
        if (g_str_has_prefix(sentence, "{value}")) {
            g_string_append(out, value);
            sentence += strlen("{value}");
        } else if (g_str_has_prefix(sentence, "{quoted}")) {
            g_string_append(out, quoted);
            sentence += strlen("{quoted}");
        } else {
            g_string_append_c(out, *sentence++);
        }
    }
    return g_string_free(out, false);
}
