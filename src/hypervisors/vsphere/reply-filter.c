/* Cuts a reply from vSphere down to what can be parsed within the limits, as it arrives.
 *
 * It reads only as much of XML as it takes to find where elements begin and end. Whether the rest
 * is well-formed is left to libxml2, which cannot skip an element without reading it. */
#include "hypervisors/vsphere/reply-filter.h"

#include "util/input-limits.h"

#include <string.h>

enum {
    /* A node takes thirty times the memory of its shortest text. */
    MAX_NODES = 1000000,
    /* libxml2 compares each attribute of an element with every other. */
    MAX_ATTRIBUTES = 128,
    /* A little more, and libxml2 gives up with words of its own. */
    MAX_TEXT_BYTES = 8 * 1024 * 1024,

    /* Large values may fill three quarters of a reply. The rest is kept for ordinary ones. */
    MAX_BYTES_WITH_LARGE_VALUES = MAX_REPLY_BYTES / 4 * 3,
    MAX_NODES_WITH_LARGE_VALUES = MAX_NODES / 4 * 3,
    ORDINARY_VALUE_BYTES = 32 * 1024,
};

/* Limits */

static const char *find_limit_passed(const Trimmer *trimmer, const GString *out)
{
    const bool in_large_value =
        trimmer->value_depth > 0 && out->len - trimmer->value_start > ORDINARY_VALUE_BYTES;

    if (trimmer->depth > MAX_REPLY_DEPTH)
        return "64 levels of nesting";
    if (trimmer->attributes > MAX_ATTRIBUTES)
        return "128 attributes on an element";
    if (trimmer->text_size > MAX_TEXT_BYTES)
        return "8 MiB in one text";
    if (in_large_value && out->len > MAX_BYTES_WITH_LARGE_VALUES)
        return "12 MiB";
    if (in_large_value && trimmer->nodes > MAX_NODES_WITH_LARGE_VALUES)
        return "750000 elements and attributes";
    return trimmer->nodes > MAX_NODES ? "1000000 elements and attributes" : NULL;
}

static void leave_out_value(Trimmer *trimmer, const char *limit, GString *out)
{
    g_string_truncate(out, trimmer->value_start);
    g_string_append_printf(out, "<" TRIMMED_VALUE ">%s</" TRIMMED_VALUE ">", limit);
    trimmer->nodes = trimmer->nodes_before_value + 1;
    trimmer->skipped_depth = trimmer->value_depth;
}

static void enforce_limits(Trimmer *trimmer, GString *out)
{
    const char *limit = find_limit_passed(trimmer, out);

    if (limit && trimmer->value_depth > 0)
        leave_out_value(trimmer, limit, out);
    else if (limit && !trimmer->limit_passed)
        trimmer->limit_passed = limit;
}

/* Elements */

static bool name_is(const Trimmer *trimmer, const char *name)
{
    return trimmer->name_size == strlen(name) && memcmp(trimmer->name, name, strlen(name)) == 0;
}

static void open_element(Trimmer *trimmer, GString *out)
{
    trimmer->depth++;
    if (trimmer->skipped_depth > 0)
        return;

    if (trimmer->value_depth == 0 && name_is(trimmer, "val")) {
        trimmer->value_depth = trimmer->depth;
        trimmer->value_start = trimmer->tag_start;
        trimmer->nodes_before_value = trimmer->nodes - 1 - trimmer->attributes;
    } else if (trimmer->value_depth > 0 && name_is(trimmer, "backing")) {
        /* A VM's NICs come only together with its disks, whose backing we do not read. It nests
         * one level deeper for each snapshot. */
        g_string_truncate(out, trimmer->tag_start);
        trimmer->nodes -= 1 + trimmer->attributes;
        trimmer->skipped_depth = trimmer->depth;
    } else {
        enforce_limits(trimmer, out);
    }
}

static void close_element(Trimmer *trimmer)
{
    if (trimmer->depth == trimmer->skipped_depth)
        trimmer->skipped_depth = 0;
    if (trimmer->depth == trimmer->value_depth)
        trimmer->value_depth = 0;
    if (trimmer->depth > 0)
        trimmer->depth--;
}

/* Syntax */

static void count_node(Trimmer *trimmer)
{
    trimmer->nodes += trimmer->skipped_depth == 0;
}

static void begin_tag(Trimmer *trimmer, const GString *out)
{
    trimmer->place = IN_NAME;
    trimmer->tag_start = out->len - 1;
    trimmer->name_size = 0;
    trimmer->is_end_tag = false;
    trimmer->attributes = 0;
}

static void end_tag(Trimmer *trimmer, GString *out)
{
    trimmer->place = IN_TEXT;
    trimmer->text_size = 0;
    if (!trimmer->is_end_tag) {
        count_node(trimmer);
        open_element(trimmer, out);
    }
    if (trimmer->is_end_tag || trimmer->recent[1] == '/')
        close_element(trimmer);
    trimmer->attributes = 0;
}

static void begin_section(Trimmer *trimmer, const char *end)
{
    trimmer->place = IN_SECTION;
    trimmer->section_end = end;
    count_node(trimmer);
}

static bool ends_section(const Trimmer *trimmer, char byte)
{
    const size_t size = strlen(trimmer->section_end) - 1;
    return byte == '>' &&
           memcmp(trimmer->recent + sizeof trimmer->recent - size, trimmer->section_end, size) == 0;
}

static void read_in_tag(Trimmer *trimmer, char byte, GString *out)
{
    trimmer->place = IN_TAG;
    if (byte == '>') {
        end_tag(trimmer, out);
    } else if (byte == '"' || byte == '\'') {
        trimmer->place = IN_QUOTES;
        trimmer->quote = byte;
    } else if (byte == '=') {
        trimmer->attributes++;
        count_node(trimmer);
    }
}

static void read_in_name(Trimmer *trimmer, char byte, GString *out)
{
    const bool is_first = trimmer->recent[1] == '<';

    if (is_first && byte == '!')
        trimmer->place = AFTER_BANG;
    else if (is_first && byte == '?')
        begin_section(trimmer, "?>");
    else if (is_first && byte == '/')
        trimmer->is_end_tag = true;
    else if (byte == ':')
        trimmer->name_size = 0;
    else if (byte == '>' || byte == '/' || g_ascii_isspace(byte))
        read_in_tag(trimmer, byte, out);
    else if (trimmer->name_size++ < sizeof trimmer->name)
        trimmer->name[trimmer->name_size - 1] = byte;
}

static void read_markup(Trimmer *trimmer, char byte, GString *out)
{
    switch (trimmer->place) {
    case IN_NAME:
        read_in_name(trimmer, byte, out);
        break;
    case IN_TAG:
        read_in_tag(trimmer, byte, out);
        break;
    case IN_QUOTES:
        if (byte == trimmer->quote)
            trimmer->place = IN_TAG;
        break;
    case AFTER_BANG:
        if (byte == '-')
            trimmer->place = AFTER_BANG_DASH;
        else
            begin_section(trimmer, byte == '[' ? "]]>" : ">");
        break;
    case AFTER_BANG_DASH:
        begin_section(trimmer, "-->");
        break;
    default:
        break;
    }
}

static void read_byte(Trimmer *trimmer, char byte, GString *out)
{
    const bool was_in_section = trimmer->place == IN_SECTION;

    if (was_in_section) {
        trimmer->text_size++;
        if (ends_section(trimmer, byte))
            trimmer->place = IN_TEXT;
    } else if (byte == '<') {
        begin_tag(trimmer, out);
    } else if (trimmer->place == IN_TEXT) {
        trimmer->text_size++;
    } else {
        read_markup(trimmer, byte, out);
    }

    /* The bytes that open a section are no part of its end, as "<!-->" shows. */
    const bool opens_section = !was_in_section && trimmer->place == IN_SECTION;
    trimmer->recent[0] = trimmer->recent[1];
    trimmer->recent[1] = (char)(opens_section ? '\0' : byte);
}

void trimmer_feed(Trimmer *trimmer, const char *bytes, size_t size, GString *out)
{
    for (size_t i = 0; i < size; i++) {
        if (trimmer->skipped_depth == 0)
            g_string_append_c(out, bytes[i]);
        read_byte(trimmer, bytes[i], out);
        if (trimmer->skipped_depth == 0)
            enforce_limits(trimmer, out);
    }
}
