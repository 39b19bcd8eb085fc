/* Filters a reply from vSphere as it arrives.
 *
 * libxml2 cannot skip an element without parsing it, so this reads just enough of XML to find where
 * elements begin and end. Whether the rest is well-formed is left to libxml2. */
#include "hypervisors/vsphere/reply-filter.h"

#include "util/input-limits.h"

#include <string.h>

enum {
    /* In libxml2's tree, a node takes thirty times the memory of its shortest text. */
    MAX_NODES = 1000000,
    /* libxml2 compares each attribute of an element with every other. */
    MAX_ATTRIBUTES = 128,
    /* libxml2 refuses a text that is a little longer, and would fail the whole reply. */
    MAX_TEXT_BYTES = 8 * 1024 * 1024,

    /* Large values may fill three quarters of a reply. The rest is kept for ordinary ones. */
    MAX_BYTES_WITH_LARGE_VALUES = MAX_REPLY_BYTES / 4 * 3,
    MAX_NODES_WITH_LARGE_VALUES = MAX_NODES / 4 * 3,
    ORDINARY_VALUE_BYTES = 32 * 1024,
};

/* Limits */

static const char *find_limit_passed(const VsphereReplyFilter *filter, const GString *out)
{
    const bool in_large_value =
        filter->value_depth > 0 && out->len - filter->value_start > ORDINARY_VALUE_BYTES;

    if (filter->depth > MAX_REPLY_DEPTH)
        return "64 levels of nesting";
    if (filter->attributes > MAX_ATTRIBUTES)
        return "128 attributes on an element";
    if (filter->text_size > MAX_TEXT_BYTES)
        return "8 MiB in one text";
    if (in_large_value && out->len > MAX_BYTES_WITH_LARGE_VALUES)
        return "12 MiB";
    if (in_large_value && filter->nodes > MAX_NODES_WITH_LARGE_VALUES)
        return "750000 elements and attributes";
    return filter->nodes > MAX_NODES ? "1000000 elements and attributes" : NULL;
}

static void leave_out_value(VsphereReplyFilter *filter, const char *limit, GString *out)
{
    g_string_truncate(out, filter->value_start);
    g_string_append_printf(out, "<" VALUE_OVER_LIMIT ">%s</" VALUE_OVER_LIMIT ">", limit);
    filter->nodes = filter->nodes_before_value + 1;
    filter->skipped_depth = filter->value_depth;
}

static void enforce_limits(VsphereReplyFilter *filter, GString *out)
{
    const char *limit = find_limit_passed(filter, out);

    if (limit && filter->value_depth > 0)
        leave_out_value(filter, limit, out);
    else if (limit && !filter->limit_passed)
        filter->limit_passed = limit;
}

/* Elements */

static bool name_is(const VsphereReplyFilter *filter, const char *name)
{
    return filter->name_size == strlen(name) && memcmp(filter->name, name, strlen(name)) == 0;
}

static void open_element(VsphereReplyFilter *filter, GString *out)
{
    filter->depth++;
    if (filter->skipped_depth > 0)
        return;

    if (filter->value_depth == 0 && name_is(filter, "val")) {
        filter->value_depth = filter->depth;
        filter->value_start = filter->tag_start;
        filter->nodes_before_value = filter->nodes - 1 - filter->attributes;
    } else if (filter->value_depth > 0 && name_is(filter, "backing")) {
        /* A VM's NICs come only together with its disks, whose backing we do not read. It nests
         * one level deeper for each snapshot. */
        g_string_truncate(out, filter->tag_start);
        filter->nodes -= 1 + filter->attributes;
        filter->skipped_depth = filter->depth;
    } else {
        enforce_limits(filter, out);
    }
}

static void close_element(VsphereReplyFilter *filter)
{
    if (filter->depth == filter->skipped_depth)
        filter->skipped_depth = 0;
    if (filter->depth == filter->value_depth)
        filter->value_depth = 0;
    if (filter->depth > 0)
        filter->depth--;
}

/* Syntax */

static void count_node(VsphereReplyFilter *filter)
{
    filter->nodes += filter->skipped_depth == 0;
}

static void begin_tag(VsphereReplyFilter *filter, const GString *out)
{
    filter->place = IN_NAME;
    filter->tag_start = out->len - 1;
    filter->name_size = 0;
    filter->is_end_tag = false;
    filter->attributes = 0;
}

static void end_tag(VsphereReplyFilter *filter, GString *out)
{
    filter->place = IN_TEXT;
    filter->text_size = 0;
    if (!filter->is_end_tag) {
        count_node(filter);
        open_element(filter, out);
    }
    if (filter->is_end_tag || filter->recent[1] == '/')
        close_element(filter);
    filter->attributes = 0;
}

static void begin_section(VsphereReplyFilter *filter, const char *end)
{
    filter->place = IN_SECTION;
    filter->section_end = end;
    count_node(filter);
}

static bool ends_section(const VsphereReplyFilter *filter, char byte)
{
    const size_t size = strlen(filter->section_end) - 1;
    return byte == '>' &&
           memcmp(filter->recent + sizeof filter->recent - size, filter->section_end, size) == 0;
}

static void read_in_tag(VsphereReplyFilter *filter, char byte, GString *out)
{
    filter->place = IN_TAG;
    if (byte == '>') {
        end_tag(filter, out);
    } else if (byte == '"' || byte == '\'') {
        filter->place = IN_QUOTES;
        filter->quote = byte;
    } else if (byte == '=') {
        filter->attributes++;
        count_node(filter);
    }
}

static void read_in_name(VsphereReplyFilter *filter, char byte, GString *out)
{
    const bool is_first = filter->recent[1] == '<';

    if (is_first && byte == '!')
        filter->place = AFTER_BANG;
    else if (is_first && byte == '?')
        begin_section(filter, "?>");
    else if (is_first && byte == '/')
        filter->is_end_tag = true;
    else if (byte == ':')
        filter->name_size = 0;
    else if (byte == '>' || byte == '/' || g_ascii_isspace(byte))
        read_in_tag(filter, byte, out);
    else if (filter->name_size++ < sizeof filter->name)
        filter->name[filter->name_size - 1] = byte;
}

static void read_markup(VsphereReplyFilter *filter, char byte, GString *out)
{
    switch (filter->place) {
    case IN_NAME:
        read_in_name(filter, byte, out);
        break;
    case IN_TAG:
        read_in_tag(filter, byte, out);
        break;
    case IN_QUOTES:
        if (byte == filter->quote)
            filter->place = IN_TAG;
        break;
    case AFTER_BANG:
        if (byte == '-')
            filter->place = AFTER_BANG_DASH;
        else
            begin_section(filter, byte == '[' ? "]]>" : ">");
        break;
    case AFTER_BANG_DASH:
        begin_section(filter, "-->");
        break;
    default:
        break;
    }
}

static void read_byte(VsphereReplyFilter *filter, char byte, GString *out)
{
    const bool was_in_section = filter->place == IN_SECTION;

    if (was_in_section) {
        filter->text_size++;
        if (ends_section(filter, byte))
            filter->place = IN_TEXT;
    } else if (byte == '<') {
        begin_tag(filter, out);
    } else if (filter->place == IN_TEXT) {
        filter->text_size++;
    } else {
        read_markup(filter, byte, out);
    }

    /* The bytes that open a section are no part of its end, as "<!-->" shows. */
    const bool opens_section = !was_in_section && filter->place == IN_SECTION;
    filter->recent[0] = filter->recent[1];
    filter->recent[1] = (char)(opens_section ? '\0' : byte);
}

void vsphere_reply_filter_add(VsphereReplyFilter *filter, const char *bytes, size_t size,
                              GString *out)
{
    for (size_t i = 0; i < size; i++) {
        if (filter->skipped_depth == 0)
            g_string_append_c(out, bytes[i]);
        read_byte(filter, bytes[i], out);
        if (filter->skipped_depth == 0)
            enforce_limits(filter, out);
    }
}
