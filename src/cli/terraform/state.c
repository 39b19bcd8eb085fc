/* Holds the local states against the schema of our provider. A resource whose block has been
 * removed is still in the state, and no plan can be made without its schema. */
#include "cli/terraform/state.h"

#include "cli/terraform/conformance.h"
#include "cli/terraform/project.h"

#include <string.h>

#define STATE_FILE "terraform.tfstate"
#define MAX_STATE_DEPTH 256

static const char *string_at(json_object *object, const char *name)
{
    const char *text = json_object_get_string(json_object_object_get(object, name));
    return text ? text : "";
}

static size_t length_of(json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

/* NULL if there is nothing to check. What is wrong with a state is for Terraform to say. */
static json_object *load(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && !*text)
        return NULL;

    json_tokener *tokener = json_tokener_new_ex(MAX_STATE_DEPTH);
    json_object *state = text ? json_tokener_parse_ex(tokener, text, -1) : NULL;
    json_tokener_free(tokener);
    if (!state)
        remarks_warn(NULL, "%s cannot be read as JSON, so it is not checked", path);
    return state;
}

/* Its provider is written like module.a.provider["HOST/NAMESPACE/TYPE"].alias. */
static bool belongs_to(json_object *resource, const Peer *peer)
{
    static const char opening[] = "provider[\"";
    const char *start = strstr(string_at(resource, "provider"), opening);
    if (!start)
        return false;

    start += strlen(opening);
    g_autofree char *address = g_strndup(start, strcspn(start, "\""));
    return peer_find(address) == peer;
}

static void check_file(const char *path, const Peer *peer, json_object *schema, Remarks *remarks)
{
    g_autoptr(json_object) state = load(path);
    json_object *resources = json_object_object_get(state, "resources");

    for (size_t i = 0; i < length_of(resources); i++) {
        json_object *resource = json_object_array_get_idx(resources, i);
        const char *module = string_at(resource, "module");
        const char *type = string_at(resource, "type");
        const bool exists = strcmp(string_at(resource, "mode"), "managed") == 0 &&
                            length_of(json_object_object_get(resource, "instances")) > 0;

        if (exists && belongs_to(resource, peer) && !conformance_has_resource(schema, type))
            remarks_refuse(remarks, NULL,
                           "%s holds %s%s%s.%s, and guestip's provider has no such resource: "
                           "destroy it with %s first, or forget it with `state rm`",
                           path, module, *module ? "." : "", type, string_at(resource, "name"),
                           peer->source);
    }
}

static const char *setting_or(json_object *backend, const char *name, const char *fallback)
{
    const char *text = string_at(json_object_object_get(backend, "config"), name);
    return *text ? text : fallback;
}

void state_check(const Peer *peer, json_object *schema, Remarks *remarks)
{
    /* In spite of its name, this is where `init` notes the backend. */
    g_autofree char *notes_path = g_build_filename(project_data_folder(), STATE_FILE, NULL);
    g_autoptr(json_object) notes = load(notes_path);
    json_object *backend = json_object_object_get(notes, "backend");
    if (backend && strcmp(string_at(backend, "type"), "local") != 0)
        return;

    check_file(setting_or(backend, "path", STATE_FILE), peer, schema, remarks);

    const char *folder = setting_or(backend, "workspace_dir", STATE_FILE ".d");
    g_autoptr(GDir) workspaces = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; workspaces && (name = g_dir_read_name(workspaces));) {
        g_autofree char *path = g_build_filename(folder, name, STATE_FILE, NULL);
        check_file(path, peer, schema, remarks);
    }
}
