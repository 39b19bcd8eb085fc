/* Cuts a reply from vSphere down to what can be parsed within the limits, as it arrives.
 *
 * One reply tells of many VMs, and none of them may spoil it for the others. So a property's value
 * that is past a limit is left out, and the rest of the reply stays. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The element that stands in for a <val> that was left out. Its text names the limit. */
#define TRIMMED_VALUE "valOverLimit"

typedef enum {
    IN_TEXT,
    IN_NAME,
    IN_TAG,
    IN_QUOTES,
    AFTER_BANG,      /* "<!" */
    AFTER_BANG_DASH, /* "<!-" */
    IN_SECTION,      /* a comment, CDATA or a processing instruction */
} XmlPlace;

/* It starts as zeros, and owns no memory. */
typedef struct {
    const char *limit_passed; /* such as "64 levels of nesting", outside any value; else NULL */

    XmlPlace place;
    char quote;
    const char *section_end;
    char recent[2]; /* the bytes before this one, the latest last */
    size_t text_size;
    size_t nodes; /* that were kept */
    int depth;

    /* The tag that is being read. Its start is a position in the output. */
    size_t tag_start;
    char name[8];
    size_t name_size; /* without a prefix; it may be more than name holds */
    bool is_end_tag;
    unsigned attributes;

    /* The <val> that is open, and the element that is being left out. Depth 0 is none. */
    int value_depth;
    size_t value_start;
    size_t nodes_before_value;
    int skipped_depth;
} Trimmer;

/* Appends to out, and may take back some of what earlier calls appended. */
void trimmer_feed(Trimmer *trimmer, const char *bytes, size_t size, GString *out);
