/* Fuzzes the reading of cloud-init's files and of route tables. The input is a list of files with
 * form feeds between them. Each is a path, a line break, and the file's text. The file with the
 * path "routes" is taken as the agent's list of routes. */
#include "fuzz.h"
#include "hypervisors/agent/cloud-init.h"
#include "hypervisors/agent/routes.h"
#include "util/reason.h"

typedef Observation *(*Judge)(GuestFiles *files, void *data, GError **error);

static void check_outcome(Observation *observation, const GError *error)
{
    g_assert_true((observation == NULL) != (error == NULL));
    if (error) {
        g_assert_true(error->domain == REASON_ERROR);
        assert_printable(error->message);
        return;
    }
    assert_sound_observation(observation);
    for (guint i = 0; i < observation->warnings->len; i++)
        assert_printable(observation->warnings->pdata[i]);
}

/* Calls `judge` again with each file that it asks for, as a look at a real guest does. */
static void look(GHashTable *disk, Judge judge, void *data)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);

    for (;;) {
        GuestFiles files = { .known = known };
        g_autoptr(GError) error = NULL;
        g_autoptr(Observation) observation = judge(&files, data, &error);

        if (!files.wanted) {
            check_outcome(observation, error);
            return;
        }
        g_assert_true(g_hash_table_insert(known, (char *)files.wanted,
                                          g_hash_table_lookup(disk, files.wanted)));
    }
}

static Observation *judge_cloud_init(GuestFiles *files, void *memory, GError **error)
{
    return cloud_init_judge(files, memory, G_USEC_PER_SEC, error);
}

static Observation *judge_routes(GuestFiles *files, void *unused, GError **error)
{
    return routes_from_files(files, error);
}

static void check_route_list(const char *text)
{
    g_autoptr(json_object) list = json_read(text, strlen(text), NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Observation) routes = routes_from_reply(list, &error);

    check_outcome(routes, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) parts = split_input(data, size, "\f");
    g_autoptr(GHashTable) disk = g_hash_table_new(g_str_hash, g_str_equal);
    CloudInitState memory = { 0 };

    for (char **part = parts; *part; part++) {
        char *line_end = strchr(*part, '\n');
        if (line_end) {
            *line_end = '\0';
            g_hash_table_insert(disk, *part, line_end + 1);
        }
    }

    look(disk, judge_cloud_init, &memory);
    look(disk, judge_cloud_init, &memory); /* with what the first look remembers */
    cloud_init_state_clear(&memory);
    look(disk, judge_routes, NULL);
    if (g_hash_table_contains(disk, "routes"))
        check_route_list(g_hash_table_lookup(disk, "routes"));
    return 0;
}
