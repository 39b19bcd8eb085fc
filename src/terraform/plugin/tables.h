/* The tables that declare a Terraform provider. The plugin library derives the schema, the
 * validation, the plan and the reference pages from them, and knows nothing of VMs.
 *
 * To add a resource, first list its attributes. Every table ends with a row of zeros, or with NULL.
 *
 *     static const TfAttribute disk_attributes[] = {
 *         { "name", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The name of the file." },
 *         { "size", &tf_int, TF_OPTIONAL, .default_text = "8", .min = 1, .doc = "In GiB." },
 *         { "id", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, .doc = "The path of the file." },
 *         { 0 },
 *     };
 *
 * Then write its handlers as plain blocking functions. call.h says what each one is given, and
 * value.h how to read and set values.
 *
 *     static bool create_disk(TfCall *call, GError **error)
 *     {
 *         g_autofree char *path = make_file(tf_get_string(call->state, "name"),
 *                                           tf_get_int(call->state, "size"), error);
 *
 *         tf_set_string(call->state, "id", path);
 *         return path != NULL;
 *     }
 *
 *     const TfResource disk_resource = {
 *         .name = "example_disk",
 *         .attributes = disk_attributes,
 *         .create = create_disk,
 *     };
 *
 * Last, list the resource in its provider's TfProvider, and run scripts/terraform_reference.py. A
 * test fails while the reference pages are stale. providers/guestip/wait-resource.c is a whole
 * example.
 *
 * Users' stored states must load in every later release. So you may add an attribute, but never
 * rename or remove one, or change its type. The providers' tests keep states from the first release
 * under the name `version-0`. Never edit those: every release must plan no change on them. */
#pragma once

#include "terraform/plugin/value.h"

/* The version of every resource's schema. Terraform stores it beside each resource, and a state
 * with a later version is refused. */
#define TF_SCHEMA_VERSION 0

typedef struct TfAttribute TfAttribute;
typedef struct TfCall TfCall;
typedef struct TfType TfType;

typedef enum {
    TF_TYPE_STRING,
    TF_TYPE_INT, /* a Terraform number that has to be whole */
    TF_TYPE_NUMBER,
    TF_TYPE_BOOL,
    TF_TYPE_DYNAMIC, /* any type; only a function's parameter may have it */
    TF_TYPE_LIST,
    TF_TYPE_SET,
    TF_TYPE_MAP,
    TF_TYPE_OBJECT,
    TF_TYPE_BLOCK,
    TF_TYPE_BLOCK_LIST,
    TF_TYPE_BLOCK_SET,
} TfTypeKind;

struct TfType {
    TfTypeKind kind;
    const TfType *element;         /* the type of the items of a list, set or map */
    const TfAttribute *attributes; /* the members of an object or block */
};

extern const TfType tf_string, tf_int, tf_number, tf_bool, tf_dynamic;
extern const TfType tf_string_list, tf_string_set, tf_string_map;
extern const TfType tf_string_lists; /* a list of lists of strings */

/* These macros make compound literals. Inside a function, such a type lasts only until the end of
 * the enclosing block. */
#define TF_LIST_OF(type) (&(const TfType){ TF_TYPE_LIST, .element = (type) })
#define TF_SET_OF(type) (&(const TfType){ TF_TYPE_SET, .element = (type) })
/* An object that is an attribute's value. Only the name, type and doc of its rows are used. */
#define TF_OBJECT_OF(rows) (&(const TfType){ TF_TYPE_OBJECT, .attributes = (rows) })
/* A block that occurs at most once, such as `timeouts`. Its value is an object or null. */
#define TF_BLOCK(rows) (&(const TfType){ TF_TYPE_BLOCK, .attributes = (rows) })
/* Blocks that may be repeated. Their value is a list of objects. */
#define TF_BLOCK_LIST(rows) (&(const TfType){ TF_TYPE_BLOCK_LIST, .attributes = (rows) })
#define TF_BLOCK_SET(rows) (&(const TfType){ TF_TYPE_BLOCK_SET, .attributes = (rows) })

typedef enum {
    TF_REQUIRED = 1 << 0,
    TF_OPTIONAL = 1 << 1,
    /* The handlers set the attribute. With TF_OPTIONAL, they do so only if the configuration does
     * not. It is planned as unknown in a new resource or block. Blocks can have this flag only in a
     * resource that is like_sdkv2. */
    TF_COMPUTED = 1 << 2,
    /* The plan of an update keeps this computed value, instead of making it unknown. A resource
     * that is like_sdkv2 keeps all computed values, so its plan handler must set to unknown those
     * that the update will change. */
    TF_KEEPS_STATE = 1 << 3,
    /* A change to the attribute replaces the resource. On a block, any change inside it does. If a
     * block is added or removed, its attributes count as changing from or to null. */
    TF_REPLACES = 1 << 4,
    /* Adding or removing one of these blocks replaces the resource, but a change inside one does
     * not. This is what SDKv2's ForceNew means on a block. */
    TF_COUNT_REPLACES = 1 << 5,
    TF_SENSITIVE = 1 << 6,
    /* guestip does not implement the attribute, and has it only so that configurations parse and
     * states load. Validation refuses any value but null and the default, or an empty value if
     * there is no default. It refuses any such block. The row's doc is added to the error. */
    TF_NOT_BUILT = 1 << 7,
    /* This list of blocks may also be written as `name = [{ ... }]`, where `name = []` says that
     * there are none. The blocks may not hold blocks. This is SDKv2's SchemaConfigModeAttr. */
    TF_ALSO_ARGUMENT = 1 << 8,
} TfFlags;

/* One row of a table, which declares an attribute or a nested block. */
struct TfAttribute {
    const char *name;
    const TfType *type;
    unsigned flags; /* of TfFlags */
    /* Whole sentences in Markdown. The reference page adds the default, choices and flags. */
    const char *doc;
    /* If this is set, using the attribute gives it as a warning. It says what to use instead. */
    const char *deprecated;

    /* If the configuration has null, the value comes from the first of these environment variables
     * that is not empty. Their names are joined by commas. */
    const char *env;
    /* Failing that, the value is this default. Write a string as it is, and all else as JSON. */
    const char *default_text;

    /* These checks apply to each known string or number in the value, also to those in lists. */
    const char *one_of; /* the allowed strings, joined by commas */
    int64_t min, max;   /* A max of 0 is no upper limit. If both are 0, there is no limit at all. */
    bool (*validate)(const TfValue *value, GError **error);

    unsigned max_items;    /* the most blocks or list items allowed, or 0 for no limit */
    const char *conflicts; /* the rows that may not be set with this one, joined by commas */

    /* Tells whether two different values mean the same, such as a MAC in upper and in lower case.
     * If so, the stored one stays, both in a plan and after a handler has set the other. Both
     * values are known. In a resource that is like_sdkv2, either may be null. */
    bool (*equivalent)(const TfValue *stored, const TfValue *other);
    /* In a list of blocks, each block is matched with the stored one that has the same value for
     * this attribute. Without a key, blocks are matched by position. In a resource that is
     * like_sdkv2, reordering blocks that have a key is no change. */
    const char *key;

    const void *data; /* for the provider's own use */
};

/* An `equivalent` function for strings that may differ in ASCII case. */
bool tf_equivalent_any_case(const TfValue *stored, const TfValue *other);

/* A handler runs on a thread of its own, at the same time as others, and may block. To fail, it
 * sets the error or calls tf_error(), and returns false. */
typedef bool (*TfHandler)(TfCall *call, GError **error);

/* A resource or a data source. Every handler is optional, and a data source has only `validate` and
 * `read`. */
typedef struct {
    const char *name;
    const char *doc; /* Markdown */
    const TfAttribute *attributes;

    /* Makes the resource behave like one written with HashiCorp's older plugin SDK, called SDKv2,
     * so that a state which such a provider wrote gives an empty plan. Null, "", 0, false and []
     * then count as equal, and the stored one stays. A default does not make an attribute computed.
     * Handlers may fill in blocks, and may depart from the plan. SDKv2 gives every resource an
     * `id`, which the table has to declare. */
    bool like_sdkv2;

    /* Checks attributes against each other, once the table's checks have passed. Any value may be
     * unknown, and the provider is not configured. Terraform asks again when more is known. */
    TfHandler validate;
    /* Adjusts the plan of a create or an update, and may warn or refuse. It also runs when nothing
     * has changed. */
    TfHandler plan;
    TfHandler create;
    TfHandler read;
    /* Without this handler, an update only stores the planned values. */
    TfHandler update;
    /* Without this handler, a destroy only removes the resource from the state. */
    TfHandler delete;
    /* Undoes a create whose result can no longer be recorded because Terraform has died. It is
     * given the same values as `delete`, and is usually the same function. */
    TfHandler roll_back;
    /* Sets as much of the state from call->import_id as `read`, which runs next, needs. */
    TfHandler import;
    const char *import_doc; /* Markdown that says what the id looks like */
    /* Changes a stored state each time that it is loaded. Afterwards, members that the table lacks
     * are dropped, missing ones get their defaults, and those of the wrong type become null. */
    TfHandler upgrade;

    const void *data; /* for handlers that serve several resources */
} TfResource;

/* A function that configurations call as provider::PROVIDER::NAME(). */
typedef struct {
    const char *name;
    const char *doc;
    const TfAttribute *parameters;
    const TfType *returns;
    /* Finds its arguments in call->config under the parameters' names, and none is unknown. It sets
     * the member "result" of call->state. */
    TfHandler run;
} TfFunction;

typedef struct {
    const char *name;
    const char *doc;
    const TfAttribute *attributes; /* the arguments of the `provider` block */
    const TfResource *const *resources;
    const TfResource *const *data_sources;
    const TfFunction *const *functions;

    TfHandler validate;
    /* Sets call->provider, which all later calls share from their threads. During a plan the
     * arguments can be unknown, so do not connect here, but on first use. */
    TfHandler configure;
    GDestroyNotify free; /* frees call->provider after the last handler has returned */
} TfProvider;

bool tf_type_is_block(const TfType *type);
/* Tells whether the row is a block that cannot also be written as an argument. */
bool tf_attribute_is_only_block(const TfAttribute *attribute);
/* Gives the row of that name, or NULL. */
const TfAttribute *tf_attribute_find(const TfAttribute *attributes, const char *name);
/* Gives the type of the items of a list, set or map. For a list or set of blocks, that type has to
 * be built, and is put in `storage`. */
const TfType *tf_type_of_items(const TfType *type, TfType *storage);
/* Parses the row's default_text, or gives NULL if it has none. The caller frees the value. */
TfValue *tf_attribute_default(const TfAttribute *attribute);
