/* Fuzzes the decoding of Terraform's values from MessagePack and from JSON. A value that decodes
 * must be the same after it is encoded and decoded again. */
#include "fuzz.h"
#include "terraform/plugin/codec.h"

static const TfAttribute block_attributes[] = {
    { .name = "n", .type = &tf_number },
    { .name = "r", .type = &tf_string_lists },
    { 0 },
};

static const TfAttribute attributes[] = {
    { .name = "s", .type = &tf_string },
    { .name = "i", .type = &tf_int },
    { .name = "b", .type = &tf_bool },
    { .name = "m", .type = &tf_string_map },
    { .name = "l", .type = TF_BLOCK_LIST(block_attributes) },
    { .name = "o", .type = TF_BLOCK(block_attributes) },
    { 0 },
};

static void check_json_round_trip(const TfValue *value)
{
    g_autofree char *text = tf_value_to_json(value);
    g_autoptr(TfValue) again = NULL;

    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_true(tf_value_from_json(text, strlen(text), &again, NULL));
    g_assert_true(tf_value_equal(value, again));
}

static void check_msgpack_round_trip(const TfType *type, const TfValue *value)
{
    g_autoptr(GBytes) bytes = tf_value_to_msgpack(value);
    g_autoptr(TfValue) again = NULL;

    g_assert_true(tf_value_from_msgpack(type, g_bytes_get_data(bytes, NULL),
                                        g_bytes_get_size(bytes), &again, NULL));
    g_assert_true(tf_value_equal(value, again) == tf_is_known(value, NULL));
}

static void check_msgpack(const uint8_t *data, size_t size)
{
    const TfType *type = TF_BLOCK(attributes);
    g_autoptr(TfValue) typed = NULL;
    g_autoptr(TfValue) dynamic = NULL;

    if (tf_value_from_msgpack(type, data, size, &typed, NULL))
        check_msgpack_round_trip(type, typed);
    if (tf_value_from_msgpack(&tf_dynamic, data, size, &dynamic, NULL)) {
        g_autofree char *text = tf_value_to_json(dynamic);
        g_assert_true(g_utf8_validate(text, -1, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(TfValue) stored = NULL;

    check_msgpack(data, size);
    if (tf_value_from_json((const char *)data, size, &stored, NULL))
        check_json_round_trip(stored);
    return 0;
}
