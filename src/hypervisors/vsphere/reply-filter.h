/* Filters a reply from vSphere as it arrives, so that what is kept can be parsed within the limits.
 *
 * One reply tells of many VMs, and one oversized VM must not fail the others. So a property's value
 * that is past a limit is left out, and the rest of the reply stays. The backing of disks, which is
 * never read, is always left out. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The element that stands in for a <val> that was left out. Its text names the limit. */
#define VALUE_OVER_LIMIT "valOverLimit"

typedef enum {
    IN_TEXT,
    IN_NAME,
    IN_TAG,
    IN_QUOTES,
    AFTER_BANG,      /* "<!" */
    AFTER_BANG_DASH, /* "<!-" */
    IN_SECTION,      /* a comment, CDATA or a processing instruction */
} XmlPlace;

/* The filter's state between two pieces of a reply. It starts as zeros, and owns no memory. */
typedef struct {
    /* A limit that was passed outside any value, such as "64 levels of nesting"; else NULL. */
    const char *limit_passed;

    XmlPlace place;
    char quote;
    const char *section_end;
    char recent[2]; /* the bytes before this one, the latest last */
    size_t text_size;
    size_t nodes; /* the elements and attributes that were kept */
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
} VsphereReplyFilter;

/* Filters the next piece of the reply into out. It may also remove what earlier calls appended. */
void vsphere_reply_filter_add(VsphereReplyFilter *filter, const char *bytes, size_t size,
                              GString *out);
