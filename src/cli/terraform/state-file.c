/* Checks the local state files against the schema of guestip's own provider. A resource whose
 * block has been removed from the configuration is still in the state, and Terraform can make no
 * plan without its schema. */
#include "cli/terraform/state-file.h"

#include "cli/terraform/project.h"
#include "cli/terraform/schema-check.h"

#include <string.h>

#define STATE_FILE "terraform.tfstate"
#define MAX_STATE_DEPTH 256

#define IF_PLAN_FAILS \
    "If `plan` fails on a resource that is only in the state, undo, and remove that first"

/* What each state file is checked against. */
typedef struct {
    const UpstreamProvider *upstream;
    json_object *schema;
    Problems *problems;
} StateCheck;

static const char *string_at(json_object *object, const char *name)
{
    const char *text = json_member_string(object, name);
    return text ? text : "";
}

static size_t length_of(json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

/* Returns NULL if the file is missing or empty, or is not JSON. A state can be larger and deeper
 * than json_read() allows. */
static json_object *load(const char *path, Problems *problems)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    if (g_file_get_contents(path, &text, &size, NULL) && size == 0)
        return NULL;

    json_tokener *tokener = json_tokener_new_ex(MAX_STATE_DEPTH);
    json_object *state = text ? json_tokener_parse_ex(tokener, text, -1) : NULL;
    json_tokener_free(tokener);
    if (!state)
        problems_warn(problems, NULL, "%s cannot be read as JSON, so it is not checked", path);
    return state;
}

/* A state names a resource's provider as in module.a.provider["HOST/NAMESPACE/TYPE"].alias. */
static bool belongs_to(json_object *resource, const UpstreamProvider *upstream)
{
    static const char opening[] = "provider[\"";
    const char *start = strstr(string_at(resource, "provider"), opening);
    if (!start)
        return false;

    start += strlen(opening);
    g_autofree char *address = g_strndup(start, strcspn(start, "\""));
    return upstream_find(address) == upstream;
}

static void check_resources(const StateCheck *check, const char *path, json_object *state)
{
    json_object *resources = json_object_object_get(state, "resources");

    for (size_t i = 0; i < length_of(resources); i++) {
        json_object *resource = json_object_array_get_idx(resources, i);
        const char *module = string_at(resource, "module");
        const char *type = string_at(resource, "type");
        const bool exists = strcmp(string_at(resource, "mode"), "managed") == 0 &&
                            length_of(json_object_object_get(resource, "instances")) > 0;

        if (exists && belongs_to(resource, check->upstream) &&
            !schema_has_resource(check->schema, type))
            problems_refuse(check->problems, NULL,
                            "%s holds %s%s%s.%s, and guestip's provider has no such resource: "
                            "destroy it with %s first, or forget it with `state rm`",
                            path, module, *module ? "." : "", type, string_at(resource, "name"),
                            check->upstream->source);
    }
}

static void check_state_file(const StateCheck *check, const char *path)
{
    g_autoptr(json_object) state = load(path, check->problems);
    if (json_object_object_get(state, "encrypted_data"))
        problems_warn(check->problems, NULL,
                      "%s is encrypted, so it is not checked. " IF_PLAN_FAILS, path);
    else
        check_resources(check, path, state);
}

static bool is_remote(const char *backend)
{
    return *backend && strcmp(backend, "local") != 0;
}

static void warn_of_remote_state(const char *backend, const HclNode *where, Problems *problems)
{
    problems_warn(problems, where,
                  "the state is in the %s backend, so it is not checked. " IF_PLAN_FAILS, backend);
    if (strcmp(backend, "cloud") == 0 || strcmp(backend, "remote") == 0)
        problems_warn(problems, where,
                      "this backend may run plans on its own machines, which lack guestip: "
                      "set the workspace's execution mode to local");
}

/* Returns a setting of the local backend. `noted` is the backend as `init` recorded it, and
 * `declared` is its block in the configuration. The first is preferred, since it includes any
 * -backend-config. */
static const char *local_setting(json_object *noted, const HclNode *declared, const char *name,
                                 const char *fallback)
{
    const char *text = string_at(json_object_object_get(noted, "config"), name);
    if (!*text && declared && !is_remote(declared->key))
        text = hcl_node_string(declared, name);
    return text && *text ? text : fallback;
}

static void check_workspaces(const StateCheck *check, json_object *noted, const HclNode *declared)
{
    check_state_file(check, local_setting(noted, declared, "path", STATE_FILE));

    const char *folder = local_setting(noted, declared, "workspace_dir", STATE_FILE ".d");
    g_auto(GStrv) workspaces = path_list(folder);
    for (char **name = workspaces; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, STATE_FILE, NULL);
        check_state_file(check, path);
    }
}

void state_files_check(const Configuration *configuration, const UpstreamProvider *upstream,
                       json_object *schema, Problems *problems)
{
    /* In spite of its name, this is where `init` notes the backend. */
    g_autofree char *notes_path = g_build_filename(project_data_folder(), STATE_FILE, NULL);
    g_autoptr(json_object) notes = load(notes_path, problems);
    json_object *noted = json_object_object_get(notes, "backend");
    const HclNode *declared = configuration->backend;

    if (is_remote(string_at(noted, "type"))) {
        warn_of_remote_state(string_at(noted, "type"), declared, problems);
        return;
    }

    /* Before the first `init`, a local state may be about to move there. */
    if (declared && is_remote(declared->key))
        warn_of_remote_state(declared->key, declared, problems);
    check_workspaces(&(StateCheck){ upstream, schema, problems }, noted, declared);
}
