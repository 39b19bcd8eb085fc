/* The tables that declare a provider. Schema, validation, planning, state upgrade and the
 * reference pages all come from them. Every table ends with a row of zeros, or with NULL.
 *
 *     static const TfAttribute disk_attributes[] = {
 *         { "size", &tf_int, TF_OPTIONAL, .default_text = "8", .min = 1, .doc = "In GiB." },
 *         { "bus", &tf_string, TF_OPTIONAL | TF_REPLACES, .one_of = "ide,scsi", .doc = "..." },
 *         { 0 },
 *     };
 *     static const TfAttribute vm_attributes[] = {
 *         { "disk", TF_BLOCK_LIST(disk_attributes), TF_OPTIONAL, .max_items = 4, .doc = "..." },
 *         { 0 },
 *     };
 */
#pragma once

#include "terraform/plugin/value.h"

/* The version of every resource's schema. Terraform stores it beside each resource. */
#define TF_SCHEMA_VERSION 0

typedef struct TfAttribute TfAttribute;
typedef struct TfCall TfCall;
typedef struct TfType TfType;

typedef enum {
    TF_TYPE_STRING,
    TF_TYPE_INT, /* Terraform's number, checked to be whole */
    TF_TYPE_NUMBER,
    TF_TYPE_BOOL,
    TF_TYPE_DYNAMIC, /* any type; for the parameters of functions only */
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
    const TfType *element;         /* of a list, set or map */
    const TfAttribute *attributes; /* of an object or block */
};

extern const TfType tf_string, tf_int, tf_number, tf_bool, tf_dynamic;
extern const TfType tf_string_list, tf_string_set, tf_string_map, tf_string_lists;

/* For tables at file scope. */
#define TF_LIST_OF(type) (&(const TfType){ TF_TYPE_LIST, .element = (type) })
#define TF_SET_OF(type) (&(const TfType){ TF_TYPE_SET, .element = (type) })
/* An attribute's value; of its rows, only the name, type and doc count. */
#define TF_OBJECT_OF(rows) (&(const TfType){ TF_TYPE_OBJECT, .attributes = (rows) })
/* One block or none, whose value is an object or null. SDKv2 has this for `timeouts` alone. */
#define TF_BLOCK(rows) (&(const TfType){ TF_TYPE_BLOCK, .attributes = (rows) })
#define TF_BLOCK_LIST(rows) (&(const TfType){ TF_TYPE_BLOCK_LIST, .attributes = (rows) })
#define TF_BLOCK_SET(rows) (&(const TfType){ TF_TYPE_BLOCK_SET, .attributes = (rows) })

typedef enum {
    TF_REQUIRED = 1 << 0,
    TF_OPTIONAL = 1 << 1,
    /* Handlers set it; with TF_OPTIONAL, only where the configuration does not. It is planned as
     * unknown in a new resource or block. In a legacy resource, blocks can be computed too. */
    TF_COMPUTED = 1 << 2,
    /* An update keeps this computed value instead of planning it as unknown. A legacy resource
     * keeps them all, and its plan handler sets to unknown those that the update will change. */
    TF_KEEPS_STATE = 1 << 3,
    /* A change replaces the resource. On a block, that is any change inside it. In a block that
     * is added or removed, the attribute counts as changing from or to null. */
    TF_REPLACES = 1 << 4,
    /* On a block: adding or removing one replaces the resource. This is SDKv2's ForceNew. */
    TF_COUNT_REPLACES = 1 << 5,
    TF_SENSITIVE = 1 << 6,
    /* In the schema, so that configurations parse and states load, but refused by name unless it
     * is null or at its default; without a default, unless it is empty. A block is refused if it
     * is there at all. Its doc, which is optional, is added to the refusal. */
    TF_NOT_BUILT = 1 << 7,
    /* On a list of blocks that hold no blocks: it may also be written `name = [{ ... }]`, and
     * `name = []` then says that there are none. This is SDKv2's SchemaConfigModeAttr. */
    TF_ALSO_ARGUMENT = 1 << 8,
} TfFlags;

struct TfAttribute {
    const char *name;
    const TfType *type;
    unsigned flags;         /* of TfFlags */
    const char *doc;        /* Markdown sentences. Defaults, choices and flags are added to it. */
    const char *deprecated; /* what to do instead; using the attribute gives this warning */

    /* Where the configuration has null: the first of these variables, joined by commas, that is
     * set and not empty; else the default. That is text for a string, and otherwise JSON. */
    const char *env;
    const char *default_text;

    /* Checks of each known string or number in the value: of a list, each item, at any depth. */
    const char *one_of; /* the allowed strings, joined by commas */
    int64_t min, max;   /* both 0: any number; max alone 0: no upper limit */
    bool (*validate)(const TfValue *value, GError **error);

    unsigned max_items;    /* of blocks or a list; 0 is no limit */
    const char *conflicts; /* siblings that may not be set with it, joined by commas */

    /* Whether two spellings mean the same, in which case the stored one stays: in a plan, and
     * after a handler has set the other. Both are known and they differ; either may be null. */
    bool (*equivalent)(const TfValue *stored, const TfValue *other);
    /* Blocks of a list are paired with stored ones by position or, with a key, by the value of
     * that attribute. Then, in a legacy resource, their order alone is no change. */
    const char *key;

    const void *data; /* the provider's own */
};

/* For .equivalent: strings but for ASCII case. */
bool tf_equivalent_any_case(const TfValue *stored, const TfValue *other);

/* Runs on a thread of its own, beside other handlers, and may block. To fail it returns false,
 * having set error, called tf_error(), or both. See call.h for what it is given. */
typedef bool (*TfHandler)(TfCall *call, GError **error);

/* A resource, or a data source, which has only validate and read. Handlers are optional. */
typedef struct {
    const char *name;
    const char *doc; /* Markdown */
    const TfAttribute *attributes;

    /* Behave as a resource written with SDKv2, so that its states give empty plans: null, "", 0,
     * false and [] are equal and the stored one stays; a default does not make an attribute
     * computed; handlers may fill in blocks and depart from the plan. Declare `id` yourself. */
    bool like_sdkv2;

    /* Checks across attributes, once the table's have passed. Any value may be unknown, and the
     * provider is not configured. It runs again when more is known. */
    TfHandler validate;
    /* Adjusts the plan of a create or update, also an empty one; it may warn or refuse. */
    TfHandler plan;
    TfHandler create;
    TfHandler read;
    /* Without one, the planned values are just stored. */
    TfHandler update;
    /* Without one, the resource is just forgotten. */
    TfHandler delete;
    /* Undoes a create whose result can no longer be recorded because Terraform has died. It is
     * called as delete is, and is usually that function. The process waits for it. */
    TfHandler roll_back;
    /* Sets enough of the state from call->import_id for read, which follows, to do the rest. */
    TfHandler import;
    const char *import_doc; /* Markdown: what the id looks like */
    /* Reshapes a stored state, at every load. Afterwards, members that the table lacks are
     * dropped, missing ones get their defaults, and one of the wrong shape becomes null. */
    TfHandler upgrade;

    const void *data; /* for handlers that serve several resources */
} TfResource;

typedef struct {
    const char *name;
    const char *doc;
    const TfAttribute *parameters;
    const TfType *returns;
    /* Arguments are in call->config, by name; they are known. It sets "result" in call->state. */
    TfHandler run;
} TfFunction;

typedef struct {
    const char *name;
    const char *doc;
    const TfAttribute *attributes;
    const TfResource *const *resources;
    const TfResource *const *data_sources;
    const TfFunction *const *functions;

    TfHandler validate;
    /* Sets call->provider, which later calls get and must use in a thread-safe way. During a
     * plan its arguments can be unknown, so it should not connect: leave that to the first use. */
    TfHandler configure;
    GDestroyNotify free; /* for call->provider, after the last handler has returned */
} TfProvider;

bool tf_type_is_block(const TfType *type);
/* Whether Terraform knows it as a block, and not as an argument. */
bool tf_attribute_is_only_block(const TfAttribute *attribute);
/* The row of that name, or NULL. */
const TfAttribute *tf_attribute_find(const TfAttribute *attributes, const char *name);
/* The type of the items of a list, set or map. For blocks, it is made in `storage`. */
const TfType *tf_type_of_items(const TfType *type, TfType *storage);
/* The value of the row's default_text, or NULL. */
TfValue *tf_attribute_default(const TfAttribute *attribute);
