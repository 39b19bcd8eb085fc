/* Reading and writing Terraform values by path, and encoding them as MessagePack and JSON. */
#include "plugin-support.h"
#include "terraform/plugin/state-shape.h"

static void test_reading(void)
{
    g_autoptr(TfValue) value = value_of("{'disk':[{'size':8,'bus':''}],'late':'?','on':true}");

    g_assert_cmpint(tf_get_int(value, "disk.0.size"), ==, 8);
    g_assert_cmpstr(tf_get_string(value, "disk.0.bus"), ==, "");
    g_assert_null(tf_get_nonempty(value, "disk.0.bus"));
    g_assert_null(tf_get_string(value, "disk.0.size"));
    g_assert_true(tf_get_bool(value, "on"));
    g_assert_true(tf_is_null(value, "disk.1.size"));
    g_assert_true(tf_is_null(value, "on.more"));
    g_assert_true(tf_is_unknown(value, "late.0.more"));
    g_assert_false(tf_is_empty(value, "late"));
    g_assert_true(tf_is_known(value, "disk"));
    g_assert_false(tf_is_known(value, NULL));
}

static void test_writing(void)
{
    g_autoptr(TfValue) value = value_of("{'late':'?'}");

    g_assert_null(tf_edit_item(value, "late", 0));
    tf_set_int(value, "late.1.size", 8);
    tf_set_string(tf_append(value, "nic", tf_value_new_object()), "name", "a\xff");
    tf_set_member(value, "a.b", tf_value_new_bool(false));
    assert_value(value, "{'a.b':false,'late':[null,{'size':8}],'nic':[{'name':'a\\ufffd'}]}");
}

static void test_precise_numbers_go_back_as_they_came(void)
{
    static const char wire[] = "\xb6"
                               "0.10000000000000000001";
    g_autoptr(TfValue) value = NULL;

    g_assert_true(tf_value_from_msgpack(&tf_number, wire, strlen(wire), &value, NULL));
    g_assert_cmpfloat(tf_get_double(value, NULL), ==, 0.1);
    g_assert_false(tf_value_is_whole(value));

    g_autoptr(GBytes) bytes = tf_value_to_msgpack(value);
    g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), wire, strlen(wire));
}

static void test_declared_lengths_are_checked_first(void)
{
    static const char *const wires[] = { "\xdd\xff\xff\xff\xff", "\xdf\x7f\xff\xff\xff",
                                         "\x92\xdc\xff\xff\xc0", "\xdd\xff" };

    for (size_t i = 0; i < G_N_ELEMENTS(wires); i++) {
        g_autoptr(GError) error = NULL;
        TfValue *value = NULL;

        g_assert_false(tf_value_from_msgpack(NULL, wires[i], strlen(wires[i]), &value, &error));
        g_assert_nonnull(strstr(error->message, "declares"));
    }
}

static void test_every_format_is_measured(void)
{
    static const char *const formats[] = {
        "c0",           "7f",           "e0",           "cc01",
        "cd0001",       "ce00000001",   "d001",         "cf0000000000000001",
        "d10001",       "d200000001",   "ca3f800000",   "d30000000000000001",
        "a161",         "d90161",       "da000161",     "cb3ff0000000000000",
        "db0000000161", "d40000",       "d5000000",     "d7000000000000000000",
        "d60000000000", "c7010c80",     "c800010c80",   "d80c00000000000000000000000000000000",
        "91c0",         "dc0001c0",     "dd00000001c0", "c9000000010c80",
        "81a161c0",     "de0001a161c0", "c3",           "df00000001a161c0",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GString) wire = g_string_new(NULL);
        g_autoptr(TfValue) value = NULL;

        for (const char *hex = formats[i]; *hex; hex += 2)
            g_string_append_c(wire,
                              g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]));
        g_assert_false(tf_value_from_msgpack(NULL, wire->str, wire->len - 1, &value, NULL));
        g_assert_true(tf_value_from_msgpack(NULL, wire->str, wire->len, &value, NULL));
    }
}

static TfValue *random_value(GRand *random, int depth)
{
    static const char *const texts[] = { "", "a", "b.c", "\"\\\n", "\xc3\xa9" };
    const int kind = g_rand_int_range(random, 0, depth > 0 ? 10 : 6);
    TfValue *container = NULL;

    switch (kind) {
    case 0:
        return NULL;
    case 1:
        return tf_value_new_unknown();
    case 2:
        return tf_value_new_bool(g_rand_boolean(random));
    case 3:
        return tf_value_new_int((int64_t)g_rand_double_range(random, -9e18, 9e18));
    case 4:
        return tf_value_new_double(g_rand_double(random));
    case 5:
        return tf_value_new_string(texts[g_rand_int(random) % G_N_ELEMENTS(texts)]);
    default:
        container = kind % 2 ? tf_value_new_list() : tf_value_new_object();
    }
    for (int n = g_rand_int_range(random, 0, 5); n > 0; n--) {
        if (kind % 2)
            tf_append(container, NULL, random_value(random, depth - 1));
        else
            tf_set_member(container, texts[n], random_value(random, depth - 1));
    }
    return container;
}

static void test_round_trips(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        g_autoptr(TfValue) value = random_value(random, 4);
        g_autoptr(GBytes) bytes = tf_value_to_msgpack(value);
        g_autofree char *json = tf_value_to_json(value);
        const void *data = g_bytes_get_data(bytes, NULL);
        const size_t size = g_bytes_get_size(bytes);
        g_autoptr(TfValue) unpacked = NULL;
        g_autoptr(TfValue) parsed = NULL;
        g_autoptr(TfValue) cut = NULL;

        g_assert_true(tf_value_from_msgpack(NULL, data, size, &unpacked, NULL));
        g_autofree char *json_again = tf_value_to_json(unpacked);
        g_assert_cmpstr(json_again, ==, json);

        g_assert_true(tf_value_from_json(json, strlen(json), &parsed, NULL));
        g_assert_cmpint(tf_value_equal(value, parsed), ==, tf_is_known(value, NULL));
        g_assert_false(tf_value_from_msgpack(NULL, data, g_rand_int(random) % size, &cut, NULL));
    }
}

static const TfAttribute disk_rows[] = { { "size", &tf_int, .default_text = "8" }, { 0 } };
static const TfAttribute rows[] = {
    { "a", &tf_string_lists, .flags = TF_OPTIONAL },
    { "b.c", &tf_string_map, .flags = TF_OPTIONAL },
    { "\xc3\xa9", TF_BLOCK_LIST(disk_rows), .flags = TF_OPTIONAL },
    { 0 },
};

/* Whatever a handler leaves behind, what is sent can be read with the schema. */
static void test_conforming_fits_the_type(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < 2000; round++) {
        g_autoptr(TfValue) value = random_value(random, 4);
        g_autoptr(TfValue) state = tf_conform(TF_BLOCK(rows), value, TF_CONFORM_STORED);
        g_autoptr(GBytes) bytes = tf_value_to_msgpack(state);
        g_autoptr(TfValue) decoded = NULL;

        g_assert_true(tf_value_from_msgpack(TF_BLOCK(rows), g_bytes_get_data(bytes, NULL),
                                            g_bytes_get_size(bytes), &decoded, NULL));
        g_assert_true(tf_value_equal(state, decoded));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/value/reading", test_reading);
    g_test_add_func("/value/writing", test_writing);
    g_test_add_func("/value/precise-numbers", test_precise_numbers_go_back_as_they_came);
    g_test_add_func("/value/declared-lengths", test_declared_lengths_are_checked_first);
    g_test_add_func("/value/every-format", test_every_format_is_measured);
    g_test_add_func("/value/round-trips", test_round_trips);
    g_test_add_func("/value/conforming", test_conforming_fits_the_type);
    return g_test_run();
}
