/* Checks a project's blocks against the schema of guestip's own provider, as its --schema prints
 * it. Values are left for `terraform validate` to check, except that an attribute which is not
 * implemented is accepted with its default value. */
#include "cli/terraform/schema-check.h"

#include <string.h>

/* These are Terraform's meta-arguments, which no provider's schema lists. "_" is Terraform's
 * block for a provider's arguments that have one of these names. */
static const char *const resource_meta[] = { "connection",  "count",     "depends_on",
                                             "for_each",    "lifecycle", "provider",
                                             "provisioner", "_",         NULL };
static const char *const provider_meta[] = { "alias", "for_each", "version", "_", NULL };
static const char *const no_meta[] = { NULL };

static void check_body(const HclNode *body, json_object *owner, const char *path,
                       const char *const *meta, Problems *problems);

static json_object *field(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

static json_object *find_named(json_object *list, const char *name)
{
    const size_t count =
        json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    for (size_t i = 0; i < count; i++) {
        json_object *item = json_object_array_get_idx(list, i);
        if (g_strcmp0(json_object_get_string(field(item, "name")), name) == 0)
            return item;
    }
    return NULL;
}

static bool is_null(const HclNode *value)
{
    return value->kind == HCL_WORD && strcmp(value->text, "null") == 0;
}

static bool is_number(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end;
}

static bool is_literal(const HclNode *value)
{
    static const char *const words[] = { "true", "false", "null", NULL };
    double number = 0;
    if (value->kind == HCL_WORD)
        return g_strv_contains(words, value->text) || is_number(value->text, &number);
    return value->kind != HCL_EXPRESSION;
}

/* Terraform converts between strings, numbers and booleans, so they are compared as text. */
static bool is_default(const HclNode *value, json_object *default_value)
{
    static const char *const empty[] = { "", "0", "false", NULL };

    if (is_null(value))
        return true;
    if (!default_value)
        return value->text ? g_strv_contains(empty, value->text) : value->children->len == 0;

    if (value->kind == HCL_LIST && json_object_is_type(default_value, json_type_array)) {
        bool same = value->children->len == json_object_array_length(default_value);
        for (size_t i = 0; same && i < value->children->len; i++)
            same =
                is_default(value->children->pdata[i], json_object_array_get_idx(default_value, i));
        return same;
    }
    if (!value->text)
        return false;

    const char *expected = json_object_get_string(default_value);
    double numbers[2];
    if (is_number(value->text, &numbers[0]) && is_number(expected, &numbers[1]))
        return numbers[0] == numbers[1];
    return strcmp(value->text, expected) == 0;
}

static void check_unimplemented(const HclNode *member, json_object *attribute, bool is_dynamic,
                                const char *path, Problems *problems)
{
    const bool is_block = field(attribute, "block") || member->written == HCL_WRITTEN_AS_BLOCK;
    json_object *doc = field(attribute, "doc");

    if (is_dynamic || !is_literal(member))
        problems_warn(problems, member,
                      "guestip does not implement %s; `plan` will refuse it unless %s", path,
                      is_dynamic ? "it comes to no block" : "it comes to its default");
    else if (is_block || !is_default(member, field(attribute, "default")))
        problems_refuse(problems, member, "guestip does not implement %s%s%s", path,
                        doc ? ". " : "", doc ? json_object_get_string(doc) : "");
}

/* Checks one argument or nested block. `owner` is the schema of the block that holds it. For
 * `dynamic "disk" { ... }`, `member` is the node with the key "disk". */
static void check_member(const HclNode *member, json_object *owner, bool is_dynamic,
                         const char *owner_path, Problems *problems)
{
    g_autofree char *path = g_strconcat(owner_path, ".", member->key, NULL);
    json_object *attribute = find_named(field(owner, "attributes"), member->key);
    if (!attribute) {
        problems_refuse(problems, member, "guestip's provider has no %s", path);
        return;
    }

    /* A list of objects may be written as blocks, though it is an argument. */
    const bool can_be_block = field(attribute, "block") || field(attribute, "attributes");
    const bool is_argument = member->written == HCL_WRITTEN_AS_ARGUMENT ||
                             (member->kind != HCL_OBJECT && member->kind != HCL_LIST);
    if (field(attribute, "block") && is_argument)
        problems_refuse(problems, member, "%s must be written as a block, not with =", path);
    else if (!can_be_block && member->written == HCL_WRITTEN_AS_BLOCK)
        problems_refuse(problems, member, "%s must be written with =, not as a block", path);
    else if (field(attribute, "not_built"))
        check_unimplemented(member, attribute, is_dynamic, path, problems);
    else if (can_be_block)
        check_body(is_dynamic ? hcl_node_member(member, "content") : member, attribute, path,
                   no_meta, problems);
}

static void check_body(const HclNode *body, json_object *owner, const char *path,
                       const char *const *meta, Problems *problems)
{
    g_autoptr(GPtrArray) members = hcl_node_members(body, NULL);
    for (size_t i = 0; i < members->len; i++) {
        const HclNode *member = members->pdata[i];
        if (strcmp(member->key, "dynamic") == 0) {
            g_autoptr(GPtrArray) labelled = hcl_node_members(member, NULL);
            for (size_t j = 0; j < labelled->len; j++)
                check_member(labelled->pdata[j], owner, true, path, problems);
        } else if (!g_strv_contains(meta, member->key)) {
            check_member(member, owner, false, path, problems);
        }
    }
}

bool schema_has_resource(json_object *schema, const char *type)
{
    return find_named(field(schema, "resources"), type) != NULL;
}

void schema_check_block(const ConfigurationBlock *block, json_object *schema, Problems *problems)
{
    if (strcmp(block->kind, "provider") == 0) {
        g_autofree char *path = g_strconcat("provider.", block->type, NULL);
        check_body(block->body, schema, path, provider_meta, problems);
        return;
    }

    const bool is_data = strcmp(block->kind, "data") == 0;
    json_object *resource = NULL;
    if (is_data || strcmp(block->kind, "resource") == 0)
        resource = find_named(field(schema, is_data ? "data_sources" : "resources"), block->type);

    if (resource)
        check_body(block->body, resource, block->type, resource_meta, problems);
    else
        problems_refuse(problems, block->body, "guestip's provider has no %s %s",
                        is_data ? "data source" : block->kind, block->type);
}
