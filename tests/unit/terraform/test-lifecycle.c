/* Which state the plugin library records when a resource's handler succeeds, fails, or ends after
 * Terraform has exited. */
#include "plugin-support.h"
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"

static const TfAttribute rows[] = {
    { "do", &tf_string, TF_OPTIONAL, .equivalent = tf_equivalent_any_case },
    { "id", &tf_int, TF_COMPUTED, .default_text = "7" },
    { 0 },
};

/* The attribute `do` lists what the handler does. */
static bool act(TfCall *call, GError **error)
{
    g_autofree char *script = g_ascii_strup(tf_get_string(call->state, "do"), -1);

    tf_set_string(call->state, "do", script);
    if (strstr(script, "KEEP"))
        tf_keep_state(call);
    if (strstr(script, "GONE"))
        tf_gone(call);
    if (!strstr(script, "FAIL"))
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "bad \xff\x1b");
    return tf_set_error_path(call, tf_path_in(call, call->state, "do"));
}

static bool count_roll_back(TfCall *call, GError **error)
{
    g_assert_false(g_cancellable_is_cancelled(call->cancellable));
    g_assert_nonnull(call->prior);
    ++*(int *)call->provider;
    return true;
}

static const TfResource resource = {
    .name = "thing",
    .attributes = rows,
    .create = act,
    .read = act,
    .update = act,
    .delete = act,
    .roll_back = count_roll_back,
};

typedef struct {
    const char *name;
    const char *prior;
    const char *planned;
    const char *recorded;
} ApplyCase;

static const ApplyCase apply_cases[] = {
    { "/create/done", NULL, "{'do':'ok','id':'?'}", "{'do':'ok','id':null}" },
    { "/create/failed", NULL, "{'do':'fail'}", NULL },
    { "/create/tainted", NULL, "{'do':'keep fail','id':'?'}", "{'do':'KEEP FAIL','id':null}" },
    { "/create/cleaned-up", NULL, "{'do':'keep gone fail'}", NULL },
    { "/update/failed", "{'do':'ok','id':1}", "{'do':'fail'}", "{'do':'ok','id':1}" },
    { "/update/half-done", "{'id':1}", "{'do':'keep fail','id':2}", "{'do':'KEEP FAIL','id':2}" },
    { "/delete/done", "{'do':'ok'}", NULL, NULL },
    { "/delete/failed", "{'do':'fail','id':1}", NULL, "{'do':'fail','id':1}" },
};

static void check_apply(const ApplyCase *row, bool cli_is_gone)
{
    g_autoptr(TfValue) prior = value_of(row->prior);
    g_autoptr(TfCall) call = tf_call_new(&resource, NULL, prior, value_of(row->planned));
    g_autoptr(GCancellable) gone = g_cancellable_new();
    int roll_backs = 0;

    if (cli_is_gone)
        g_cancellable_cancel(gone);
    call->cancellable = call->outcome->terraform_exited = gone;
    call->provider = &roll_backs;
    tf_run_apply(call);

    assert_value(call->state, row->recorded);
    g_assert_cmpint(roll_backs, ==, cli_is_gone && !row->prior && row->recorded);
}

static void test_apply(const void *row)
{
    check_apply(row, false);
    check_apply(row, true);
}

static void test_read(void)
{
    g_autoptr(TfValue) failing = value_of("{'do':'fail'}");
    g_autoptr(TfValue) missing = value_of("{'do':'gone'}");
    g_autoptr(TfCall) failed = tf_call_new(&resource, NULL, failing, NULL);
    g_autoptr(TfCall) gone = tf_call_new(&resource, NULL, missing, NULL);

    tf_run_read(failed);
    g_autofree char *said = tf_call_describe(failed);
    g_assert_cmpstr(said, ==, "error: do: Cannot read thing: bad \uFFFD\uFFFD\n");
    assert_value(failed->state, "{'do':'fail','id':null}");

    tf_run_read(gone);
    g_assert_null(gone->state);
}

static void test_upgrade(void)
{
    g_autoptr(TfCall) old = tf_call_new(&resource, NULL, NULL, value_of("{'do':5,'dropped':1}"));
    g_autoptr(TfCall) newer = tf_call_new(&resource, NULL, NULL, value_of("{}"));

    tf_run_upgrade(old, 0);
    assert_value(old->state, "{'do':'5','id':7}");
    g_assert_false(tf_failed(old));

    tf_run_upgrade(newer, 1);
    g_assert_true(tf_failed(newer));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(apply_cases); i++)
        g_test_add_data_func(apply_cases[i].name, &apply_cases[i], test_apply);
    g_test_add_func("/read", test_read);
    g_test_add_func("/upgrade", test_upgrade);
    return g_test_run();
}
