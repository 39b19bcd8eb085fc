/* How the plugin library validates and plans a resource from the table of its attributes. */
#include "plugin-support.h"
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"

static const TfAttribute disk_rows[] = {
    { "slot", &tf_string, .flags = TF_REQUIRED },
    { "size", &tf_int, TF_OPTIONAL, .default_text = "8", .min = 1 },
    { "image", &tf_string, .flags = TF_OPTIONAL | TF_REPLACES },
    { "mac", &tf_string, TF_OPTIONAL | TF_COMPUTED | TF_KEEPS_STATE,
      .equivalent = tf_equivalent_any_case },
    { 0 },
};

static const TfAttribute rows[] = {
    { "name", &tf_string, TF_OPTIONAL | TF_REPLACES, .conflicts = "bus" },
    { "bus", &tf_string, TF_OPTIONAL, .one_of = "ide,scsi", .env = "TEST_BUS" },
    { "tags", &tf_string_set, .flags = TF_OPTIONAL },
    { "old", &tf_bool, TF_OPTIONAL, .deprecated = "Use tags." },
    { "numa", &tf_int, TF_OPTIONAL | TF_NOT_BUILT, .default_text = "1" },
    { "usb", TF_BLOCK_LIST(disk_rows), .flags = TF_OPTIONAL | TF_NOT_BUILT },
    { "disk", TF_BLOCK_LIST(disk_rows), TF_OPTIONAL, .max_items = 3 },
    { "keyed", TF_BLOCK_LIST(disk_rows), TF_OPTIONAL, .key = "slot" },
    { "hosts", TF_BLOCK_SET(disk_rows), .flags = TF_OPTIONAL },
    { "cpu", TF_BLOCK_LIST(disk_rows), .flags = TF_OPTIONAL | TF_COMPUTED | TF_COUNT_REPLACES },
    { "id", &tf_string, .flags = TF_COMPUTED | TF_KEEPS_STATE },
    { "status", &tf_string, .flags = TF_COMPUTED },
    { 0 },
};

static const TfResource strict = { .name = "strict", .attributes = rows };
static const TfResource sdkv2_resource = { .name = "sdkv2",
                                           .attributes = rows,
                                           .like_sdkv2 = true };

typedef struct {
    const char *name;
    const char *config;
    const char *said; /* how the one diagnostic starts, or "" for none */
} ValidateCase;

static const ValidateCase validate_cases[] = {
    { "/validate/unknowns", "{'bus':'?','name':'a','numa':'?','disk':[{'slot':'?'}]}", "" },
    { "/validate/choice", "{'bus':'sata'}", "error: bus: Invalid value" },
    { "/validate/range", "{'disk':[{'slot':'a','size':0}]}", "error: disk.0.size: Invalid" },
    { "/validate/whole", "{'disk':[{'slot':'a','size':1.5}]}", "error: disk.0.size: Invalid" },
    { "/validate/required", "{'disk':[{'slot':'a'},{}]}", "error: disk.1.slot: Missing" },
    { "/validate/conflict", "{'bus':'ide','name':'a'}", "error: name: Conflicting" },
    { "/validate/deprecated", "{'old':false}", "warning: old: old is deprecated" },
    { "/validate/not-built/default", "{'numa':1,'usb':[]}", "" },
    { "/validate/not-built/zero", "{'numa':0}", "error: numa: numa is not supported" },
    { "/validate/not-built/block", "{'usb':[{}]}", "error: usb: usb is not supported" },
};

static void test_validate(const void *data)
{
    const ValidateCase *row = data;
    g_autoptr(TfValue) config = value_of(row->config);
    g_autoptr(TfCall) call = tf_call_new(&sdkv2_resource, config, NULL, NULL);

    tf_run_validate(call);
    g_autofree char *said = tf_call_describe(call);
    g_autofree char *start = g_strndup(said, strlen(row->said));
    g_assert_cmpstr(start, ==, row->said);
    g_assert_cmpuint(call->outcome->diagnostics->len, ==, *row->said ? 1 : 0);
}

typedef struct {
    const char *name;
    const TfResource *resource;
    const char *prior;
    const char *config;
    const char *path;
    const char *planned;  /* at that path */
    const char *replaces; /* the one path that forces a replacement */
} PlanCase;

static const PlanCase plan_cases[] = {
    { "/plan/create", &strict, NULL, "{'disk':[{'slot':'a'}]}", "disk",
      .planned = "[{'slot':'a','size':8,'image':null,'mac':'?'}]" },
    { "/plan/no-change", &strict, "{'numa':1,'status':'up'}", "{}", "status", .planned = "'up'" },
    { "/plan/update/computed", &strict, "{'status':'up'}", "{}", "status", .planned = "'?'" },
    { "/plan/update/kept", &strict, "{'id':'1'}", "{'bus':'ide'}", "id", .planned = "'1'" },
    { "/plan/replace", &strict, "{'name':'a'}", "{'name':'b'}", "name", "'b'", "name" },
    { "/plan/replace/unknown", &strict, "{'name':'a'}", "{'name':'?'}", "name", "'?'", "name" },
    { "/plan/replace/empty", &strict, "{'name':''}", "{}", "name", NULL, "name" },
    { "/plan/replace/in-block", &sdkv2_resource, "{'disk':[{'image':'a'}]}",
      "{'disk':[{'image':'b'}]}", "disk.0.image", "'b'", "disk.0.image" },
    { "/plan/replace/removed-block", &sdkv2_resource, "{'disk':[{'image':'a'}]}", "{'disk':[]}",
      "disk", "[]", "disk" },
    { "/plan/replace/count", &sdkv2_resource, "{'cpu':[{}]}", "{'cpu':[{},{}]}", "cpu.1.size", "8",
      "cpu" },
    { "/plan/added-block", &sdkv2_resource, "{'disk':[]}", "{'disk':[{}]}", "disk.0.mac",
      .planned = "'?'" },
    { "/plan/equivalent", &strict, "{'disk':[{'mac':'AB'}]}", "{'disk':[{'mac':'ab'}]}",
      "disk.0.mac", .planned = "'AB'" },
    { "/plan/set-order", &strict, "{'tags':['a','b']}", "{'tags':['b','a']}", "tags",
      .planned = "['a','b']" },
    { "/plan/sdkv2/empty", &sdkv2_resource, "{'name':''}", "{}", "name", .planned = "''" },
    { "/plan/sdkv2/computed", &sdkv2_resource, "{'status':'up'}", "{}", "status",
      .planned = "'up'" },
    { "/plan/sdkv2/blank-is-unset", &sdkv2_resource, "{'disk':[{'mac':'AB'}]}",
      "{'disk':[{'mac':''}]}", "disk.0.mac", .planned = "'AB'" },
    { "/plan/sdkv2/computed-block", &sdkv2_resource, "{'cpu':[{'size':2}]}", "{'cpu':[]}",
      "cpu.0.size", .planned = "2" },
    { "/plan/sdkv2/key", &sdkv2_resource,
      "{'keyed':[{'slot':'a'},{'slot':'b','mac':'B','image':'i'}]}",
      "{'keyed':[{'slot':'b','image':'i'}]}", "keyed.0.mac", .planned = "'B'" },
    { "/plan/sdkv2/key-order", &sdkv2_resource,
      "{'keyed':[{'slot':'a','size':8},{'slot':'b','size':8}]}",
      "{'keyed':[{'slot':'b'},{'slot':'a'}]}", "keyed.0.slot", .planned = "'a'" },
};

static void test_plan(const void *data)
{
    const PlanCase *row = data;
    g_autoptr(TfValue) prior = value_of(row->prior);
    g_autoptr(TfValue) config = value_of(row->config);
    g_autoptr(TfCall) call = tf_call_new(row->resource, config, prior, NULL);
    const GPtrArray *paths = call->outcome->replace_paths;

    tf_run_plan(call);
    assert_value(tf_get(call->state, row->path), row->planned);
    g_assert_cmpuint(paths->len, ==, row->replaces ? 1 : 0);
    if (row->replaces)
        g_assert_cmpstr(paths->pdata[0], ==, row->replaces);
}

static void test_environment(void)
{
    g_autoptr(TfValue) config = value_of("{}");
    g_autoptr(TfCall) good = tf_call_new(&strict, config, NULL, NULL);
    g_autoptr(TfCall) bad = tf_call_new(&strict, config, NULL, NULL);

    g_setenv("TEST_BUS", "ide", true);
    tf_run_plan(good);
    g_assert_cmpstr(tf_get_string(good->state, "bus"), ==, "ide");

    g_setenv("TEST_BUS", "sata", true);
    tf_run_plan(bad);
    g_assert_true(tf_failed(bad));
    g_unsetenv("TEST_BUS");
}

static const char *random_text(GRand *random)
{
    static const char *const texts[] = { NULL, "", "a", "A", "b" };

    return texts[g_rand_int(random) % G_N_ELEMENTS(texts)];
}

static TfValue *random_config(GRand *random)
{
    static const char *const blocks[] = { "disk", "keyed", "hosts" };
    TfValue *config = tf_value_new_object();

    tf_set_string(config, "name", random_text(random));
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        for (char slot[] = "a"; *slot < 'd'; ++*slot) {
            if (g_rand_boolean(random))
                continue;

            TfValue *block = tf_append(config, blocks[i], tf_value_new_object());
            tf_set_string(block, "slot", slot);
            tf_set_string(block, "image", random_text(random));
            tf_set_string(block, "mac", random_text(random));
        }
    }
    return config;
}

/* From any state, the plan that follows an apply is empty. */
static void test_second_plan_is_empty(const void *resource)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(TfValue) state = NULL;

    for (int round = 0; round < 500; round++) {
        g_autoptr(TfValue) config = random_config(random);
        g_autoptr(TfCall) first = tf_call_new(resource, config, state, NULL);

        tf_run_plan(first);
        tf_run_apply(first);
        tf_value_free(state);
        state = g_steal_pointer(&first->state);

        g_autoptr(TfCall) second = tf_call_new(resource, config, state, NULL);
        tf_run_plan(second);
        g_assert_true(tf_value_equal(state, second->state));
        g_assert_false(tf_will_replace(second));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(validate_cases); i++)
        g_test_add_data_func(validate_cases[i].name, &validate_cases[i], test_validate);
    for (size_t i = 0; i < G_N_ELEMENTS(plan_cases); i++)
        g_test_add_data_func(plan_cases[i].name, &plan_cases[i], test_plan);
    g_test_add_func("/plan/environment", test_environment);
    g_test_add_data_func("/plan/second-is-empty/strict", &strict, test_second_plan_is_empty);
    g_test_add_data_func("/plan/second-is-empty/sdkv2", &sdkv2_resource, test_second_plan_is_empty);
    return g_test_run();
}
