/* Converts values to and from MessagePack, in the way that Terraform uses it. An unknown is an
 * extension value, and a number that is too precise for a double is a string. */
#include "terraform/plugin/codec.h"

#include <gio/gio.h>
#include <msgpack.h>

#include "terraform/plugin/msgpack-check.h"
#include "terraform/plugin/value-private.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(msgpack_unpacked, msgpack_unpacked_destroy)

/* This type marks another provider's value, and everything inside that value. */
static const TfType foreign_type = { TF_TYPE_MAP, .element = &foreign_type };

static bool decode(const TfType *type, const msgpack_object *object, TfValue **value,
                   GError **error);

static bool refuse(GError **error, const char *why)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, why);
    return false;
}

static char *decode_text(const msgpack_object *object, GError **error)
{
    const msgpack_object_str *string = &object->via.str;

    if (object->type != MSGPACK_OBJECT_STR) {
        refuse(error, "a string was expected");
        return NULL;
    }
    if (string->size == 0)
        return g_strdup("");
    if (!g_utf8_validate_len(string->ptr, string->size, NULL)) {
        refuse(error, "a string holds a NUL character or is not UTF-8");
        return NULL;
    }
    return g_strndup(string->ptr, string->size);
}

static bool decode_string(const msgpack_object *object, TfValue **value, GError **error)
{
    g_autofree char *text = decode_text(object, error);

    *value = tf_value_new_string(text);
    return text != NULL;
}

static bool decode_number(const msgpack_object *object, TfValue **value, GError **error)
{
    g_autofree char *text = NULL;

    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        text = g_strdup_printf("%" G_GUINT64_FORMAT, object->via.u64);
        *value = tf_value_new_decimal(text);
    } else if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        *value = tf_value_new_int(object->via.i64);
    } else if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64) {
        *value = tf_value_new_double(object->via.f64);
    } else {
        text = decode_text(object, NULL);
        *value = tf_value_new_decimal(text);
    }
    return *value || refuse(error, "a number was expected");
}

static bool decode_bool(const msgpack_object *object, TfValue **value, GError **error)
{
    if (object->type != MSGPACK_OBJECT_BOOLEAN)
        return refuse(error, "a bool was expected");
    *value = tf_value_new_bool(object->via.boolean);
    return true;
}

static bool decode_list(const TfType *element, const msgpack_object *object, TfValue **value,
                        GError **error)
{
    g_autoptr(TfValue) list = tf_value_new_list();

    if (object->type != MSGPACK_OBJECT_ARRAY)
        return refuse(error, "a list was expected");
    for (uint32_t i = 0; i < object->via.array.size; i++) {
        TfValue *item = NULL;

        if (!decode(element, &object->via.array.ptr[i], &item, error))
            return false;
        tf_append(list, NULL, item);
    }
    *value = g_steal_pointer(&list);
    return true;
}

static bool decode_member(const TfType *type, const msgpack_object_kv *pair, TfValue *members,
                          GError **error)
{
    g_autofree char *key = decode_text(&pair->key, error);
    const TfType *member_type = type ? type->element : NULL;
    TfValue *member = NULL;

    if (!key)
        return false;
    if (type && type->attributes) {
        const TfAttribute *attribute = tf_attribute_find(type->attributes, key);

        if (!attribute)
            return refuse(error, "an object has an attribute that is not in the schema");
        member_type = attribute->type;
    }
    if (!decode(member_type, &pair->val, &member, error)) {
        g_prefix_error(error, "%s: ", key);
        return false;
    }
    tf_set_member(members, key, member);
    return true;
}

static bool decode_object(const TfType *type, const msgpack_object *object, TfValue **value,
                          GError **error)
{
    g_autoptr(TfValue) members = tf_value_new_object();

    if (object->type != MSGPACK_OBJECT_MAP)
        return refuse(error, "an object was expected");
    for (uint32_t i = 0; i < object->via.map.size; i++) {
        if (!decode_member(type, &object->via.map.ptr[i], members, error))
            return false;
    }
    *value = g_steal_pointer(&members);
    return true;
}

static bool decode_untyped(const msgpack_object *object, TfValue **value, GError **error)
{
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return decode_bool(object, value, error);
    case MSGPACK_OBJECT_STR:
        return decode_string(object, value, error);
    case MSGPACK_OBJECT_ARRAY:
        return decode_list(NULL, object, value, error);
    case MSGPACK_OBJECT_MAP:
        return decode_object(NULL, object, value, error);
    default:
        return decode_number(object, value, error);
    }
}

static int append_bytes(void *output, const char *bytes, size_t length)
{
    g_byte_array_append(output, (const guint8 *)bytes, length);
    return 0;
}

/* Wraps what a TfValue cannot hold, so that encode_packed() can write it out again. */
static TfValue *keep_packed(const msgpack_object *object)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    msgpack_packer packer;

    msgpack_packer_init(&packer, packed, append_bytes);
    msgpack_pack_object(&packer, *object);

    g_autofree char *text = g_base64_encode(packed->data, packed->len);
    TfValue *value = tf_value_new_string(text);
    value->is_packed = true;
    return value;
}

static bool decode_foreign(const msgpack_object *object, TfValue **value)
{
    bool decoded = false;

    if (object->type == MSGPACK_OBJECT_ARRAY)
        decoded = decode_list(&foreign_type, object, value, NULL);
    else if (object->type == MSGPACK_OBJECT_MAP)
        decoded = decode_object(&foreign_type, object, value, NULL);
    else
        decoded = decode_untyped(object, value, NULL);
    if (!decoded)
        *value = keep_packed(object);
    return true;
}

/* A dynamic value is a pair of a type and a value. We need only the value. */
static bool decode_dynamic(const msgpack_object *object, TfValue **value, GError **error)
{
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size != 2)
        return refuse(error, "a type and a value were expected");
    return decode(NULL, &object->via.array.ptr[1], value, error);
}

/* With a NULL type, this takes any value. The recursion is bounded, since msgpack-c has already
 * limited the depth. */
static bool decode(const TfType *type, const msgpack_object *object, TfValue **value,
                   GError **error)
{
    *value = NULL;
    if (object->type == MSGPACK_OBJECT_NIL)
        return true;
    if (object->type == MSGPACK_OBJECT_EXT) {
        *value = tf_value_new_unknown();
        return true;
    }
    if (!type)
        return decode_untyped(object, value, error);
    if (type == &foreign_type)
        return decode_foreign(object, value);

    switch (type->kind) {
    case TF_TYPE_STRING:
        return decode_string(object, value, error);
    case TF_TYPE_INT:
    case TF_TYPE_NUMBER:
        return decode_number(object, value, error);
    case TF_TYPE_BOOL:
        return decode_bool(object, value, error);
    case TF_TYPE_DYNAMIC:
        return decode_dynamic(object, value, error);
    case TF_TYPE_LIST:
    case TF_TYPE_SET:
        return decode_list(type->element, object, value, error);
    case TF_TYPE_BLOCK_LIST:
    case TF_TYPE_BLOCK_SET:
        return decode_list(TF_BLOCK(type->attributes), object, value, error);
    default:
        return decode_object(type, object, value, error);
    }
}

bool tf_value_from_msgpack(const TfType *type, const void *bytes, size_t length, TfValue **value,
                           GError **error)
{
    g_auto(msgpack_unpacked) unpacked = { 0 };
    size_t used = 0;

    *value = NULL;
    if (!tf_msgpack_is_complete(bytes, length))
        return refuse(error, "its MessagePack is not of the length that it declares");
    if (msgpack_unpack_next(&unpacked, bytes, length, &used) != MSGPACK_UNPACK_SUCCESS)
        return refuse(error, "it is not one well-formed MessagePack value");
    return decode(type, &unpacked.data, value, error);
}

bool tf_value_from_foreign_msgpack(const void *bytes, size_t length, TfValue **value,
                                   GError **error)
{
    return tf_value_from_msgpack(&foreign_type, bytes, length, value, error);
}

static void encode_packed(msgpack_packer *packer, const char *base64)
{
    size_t length = 0;
    g_autofree guchar *packed = g_base64_decode(base64, &length);

    packer->callback(packer->data, (const char *)packed, length);
}

static void encode_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str(packer, strlen(text));
    msgpack_pack_str_body(packer, text, strlen(text));
}

static void encode_number(msgpack_packer *packer, const TfValue *value)
{
    const char *decimal = tf_value_get_decimal(value);

    if (decimal)
        encode_text(packer, decimal);
    else if (tf_value_is_whole(value))
        msgpack_pack_int64(packer, tf_get_int(value, NULL));
    else
        msgpack_pack_double(packer, tf_get_double(value, NULL));
}

static void encode(msgpack_packer *packer, const TfValue *value)
{
    const size_t count = tf_count(value, NULL);

    switch (tf_value_kind(value)) {
    case TF_NULL:
        msgpack_pack_nil(packer);
        break;
    case TF_UNKNOWN:
        msgpack_pack_ext(packer, 1, 0);
        msgpack_pack_ext_body(packer, "", 1);
        break;
    case TF_BOOL:
        if (tf_get_bool(value, NULL))
            msgpack_pack_true(packer);
        else
            msgpack_pack_false(packer);
        break;
    case TF_NUMBER:
        encode_number(packer, value);
        break;
    case TF_STRING:
        if (value->is_packed)
            encode_packed(packer, value->text);
        else
            encode_text(packer, value->text);
        break;
    case TF_LIST:
        msgpack_pack_array(packer, count);
        for (size_t i = 0; i < count; i++)
            encode(packer, tf_item(value, NULL, i));
        break;
    case TF_OBJECT:
        msgpack_pack_map(packer, count);
        for (size_t i = 0; i < count; i++) {
            encode_text(packer, tf_key(value, NULL, i));
            encode(packer, tf_item(value, NULL, i));
        }
        break;
    }
}

GBytes *tf_value_to_msgpack(const TfValue *value)
{
    GByteArray *output = g_byte_array_new();
    msgpack_packer packer;

    msgpack_packer_init(&packer, output, append_bytes);
    encode(&packer, value);
    return g_byte_array_free_to_bytes(output);
}
