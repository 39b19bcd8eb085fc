/* What is left out of a reply from vSphere, however it is split as it arrives. */
#include "hypervisors/vsphere/reply-filter.h"
#include "support.h"

#include <string.h>

#define LEFT_OUT(limit) "<" VALUE_OVER_LIMIT ">" limit "</" VALUE_OVER_LIMIT ">"

/* The reply is start, then opening and closing that many times each, then end. */
typedef struct {
    const char *path;
    const char *expected; /* NULL if nothing is left out */
    const char *start;
    const char *opening;
    const char *closing;
    const char *end;
    int times;
} TrimCase;

static const TrimCase trim_cases[] = {
    { "/trim/equals-in-text", NULL, "<a>", "k=v ", "", "</a>", 1000 },
    { "/trim/equals-in-quotes", NULL, "<a b='", "=>\"", "", "'/>", 1000 },
    { "/trim/tags-in-a-comment", NULL, "<a><!-->", "<b>", "", "--></a>", 100 },
    { "/trim/tags-in-cdata", NULL, "<a><![CDATA[", "]><b>", "", "]]></a>", 100 },
    { "/trim/tags-in-an-instruction", NULL, "<?a ", "<b>", "", "?><a/>", 100 },
    { "/trim/snapshots", "<val><key/></val>", "<val><v:backing a='/>'>", "<parent>", "</parent>",
      "</v:backing><backing/><key/></val>", 5000 },
    { "/trim/deep-value", "<a>" LEFT_OUT("64 levels of nesting") "<val>1</val></a>",
      "<a><val t='x'>", "<val>", "</val>", "</val><val>1</val></a>", 63 },
    { "/trim/attributes-in-a-value", LEFT_OUT("128 attributes on an element") "<c/>", "<val><b",
      " c=''", "", "/></val><c/>", 129 },
};

static void test_trim(const void *data)
{
    const TrimCase *row = data;
    g_autoptr(GString) reply = g_string_new(row->start);

    for (int i = 0; i < 2 * row->times; i++)
        g_string_append(reply, i < row->times ? row->opening : row->closing);
    g_string_append(reply, row->end);

    for (size_t piece = 1; piece < 100; piece *= 3) {
        VsphereReplyFilter filter = { 0 };
        g_autoptr(GString) kept = g_string_new(NULL);

        for (size_t at = 0; at < reply->len; at += piece)
            vsphere_reply_filter_add(&filter, reply->str + at, MIN(piece, reply->len - at), kept);
        g_assert_null(filter.limit_passed);
        g_assert_cmpstr(kept->str, ==, row->expected ? row->expected : reply->str);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(trim_cases, test_trim);
    return g_test_run();
}
