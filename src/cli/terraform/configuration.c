/* Walks through a project's modules, and collects how they use each upstream provider. */
#include "cli/terraform/configuration.h"

#include "cli/terraform/project.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Configuration *configuration;
    Problems *problems;
    const HclNode *manifest; /* modules.json, which says where `init` put each module; or NULL */
    GHashTable *visited;     /* the real paths of the folders that have been read */
} Walk;

typedef struct {
    Walk *walk;
    const char *folder;
    const char *key;       /* as in the manifest: "" for the root, else "parent.child" */
    HclNode all;           /* a list of its files, with override files last */
    GHashTable *providers; /* maps a local name to its entry in required_providers */
} ModuleScope;

/* `call` is the module block that leads to the folder, or NULL for the root module. */
static void visit_module(Walk *walk, const char *folder, const char *key, const HclNode *call);

static bool is_configuration(const char *name)
{
    return g_regex_match_simple("^[^.].*\\.(tf|tofu)(\\.json)?$", name, G_REGEX_RAW, 0);
}

bool configuration_exists(void)
{
    g_auto(GStrv) names = path_list(".");
    for (char **name = names; *name; name++) {
        if (is_configuration(*name))
            return true;
    }
    return false;
}

static bool is_override(const char *name)
{
    return g_regex_match_simple("(^|_)override\\.(tf|tofu)(\\.json)?$", name, G_REGEX_RAW, 0);
}

static int compare_file_names(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    const int order = is_override(first) - is_override(second);
    return order != 0 ? order : strcmp(first, second);
}

/* Joins a folder and a name without a needless "./", since messages show the path. */
static char *path_in(const char *folder, const char *name)
{
    if (g_str_has_prefix(name, "./"))
        name += strlen("./");
    return strcmp(folder, ".") == 0 && *name ? g_strdup(name)
                                             : g_build_filename(folder, name, NULL);
}

static void read_files(ModuleScope *module, const HclNode *call)
{
    Walk *walk = module->walk;
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(module->folder, 0, &error);
    if (!folder) {
        problems_refuse(walk->problems, call, "%s", error->message);
        return;
    }

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        if (is_configuration(name))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_file_names);

    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *path = path_in(module->folder, names->pdata[i]);
        HclNode *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                            ? NULL
                            : problems_read(walk->problems, path, NULL);
        if (file) {
            g_ptr_array_add(walk->configuration->files, file);
            g_ptr_array_add(module->all.children, file);
        }
    }
}

/* Returns the contents of all of a node's members that have that key. For "provider", these are
 * the bodies of all the provider blocks. */
static GPtrArray *members_within(const HclNode *node, const char *key)
{
    g_autoptr(GPtrArray) outer = hcl_node_members(node, key);
    const HclNode together = { .kind = HCL_LIST, .children = outer };
    return hcl_node_members(&together, NULL);
}

/* Returns the usage of the provider that the module calls local_name, or NULL if that is not an
 * upstream provider. */
static ProviderUsage *usage_for(const ModuleScope *module, const char *local_name)
{
    const HclNode *entry = g_hash_table_lookup(module->providers, local_name);
    const UpstreamProvider *upstream = upstream_find(hcl_node_string(entry, "source"));
    return upstream ? &module->walk->configuration->usages[upstream - upstream_providers] : NULL;
}

static void add_pin(ProviderUsage *usage, const HclNode *holder)
{
    const HclNode *pin = hcl_node_member(holder, "version");
    if (pin)
        g_ptr_array_add(usage->pins, (void *)pin);
}

static void collect_requirements(ModuleScope *module)
{
    g_autoptr(GPtrArray) settings = hcl_node_members(&module->all, "terraform");
    const HclNode together = { .kind = HCL_LIST, .children = settings };
    g_autoptr(GPtrArray) entries = members_within(&together, "required_providers");
    for (size_t i = 0; i < entries->len; i++) {
        HclNode *entry = entries->pdata[i];
        g_hash_table_replace(module->providers, entry->key, entry);
    }

    for (size_t i = 0; i < entries->len; i++) {
        const HclNode *entry = entries->pdata[i];
        const bool overridden = g_hash_table_lookup(module->providers, entry->key) != entry;
        ProviderUsage *usage = usage_for(module, entry->key);
        if (!usage || overridden)
            continue;
        if (!usage->declaration)
            usage->declaration = entry;
        add_pin(usage, entry);
    }
}

/* Returns the module's last backend or cloud block, since one in an override file replaces the
 * earlier one whole. */
static const HclNode *find_backend(const ModuleScope *module)
{
    const HclNode *backend = NULL;
    g_autoptr(GPtrArray) settings = members_within(&module->all, "terraform");
    for (size_t i = 0; i < settings->len; i++) {
        const HclNode *setting = settings->pdata[i];
        if (strcmp(setting->key, "cloud") == 0)
            backend = setting;
        else if (strcmp(setting->key, "backend") == 0)
            backend = hcl_node_member(setting, NULL);
    }
    return backend;
}

static void collect_provider_blocks(const ModuleScope *module)
{
    g_autoptr(GPtrArray) bodies = members_within(&module->all, "provider");
    for (size_t i = 0; i < bodies->len; i++) {
        const HclNode *body = bodies->pdata[i];
        ProviderUsage *usage = usage_for(module, body->key);
        if (!usage)
            continue;
        const ConfigurationBlock block = { "provider", body->key, body };
        g_array_append_val(usage->blocks, block);
        add_pin(usage, body);
    }
}

/* A resource belongs to the provider that it names, else to the one that its type starts with. */
static char *local_name_of(const char *type, const HclNode *body)
{
    const HclNode *named = hcl_node_member(body, "provider");
    if (named && named->text)
        return g_strndup(named->text, strcspn(named->text, ".["));
    return g_strndup(type, strcspn(type, "_"));
}

static void collect_resources(const ModuleScope *module, const HclNode *parent, const char *kind)
{
    g_autoptr(GPtrArray) types = members_within(parent, kind);
    for (size_t i = 0; i < types->len; i++) {
        const HclNode *type = types->pdata[i];
        g_autoptr(GPtrArray) bodies = hcl_node_members(type, NULL);
        for (size_t j = 0; j < bodies->len; j++) {
            const ConfigurationBlock block = { kind, type->key, bodies->pdata[j] };
            g_autofree char *local_name = local_name_of(block.type, block.body);
            ProviderUsage *usage = usage_for(module, local_name);
            if (usage)
                g_array_append_val(usage->blocks, block);
        }
    }
}

static const char *downloaded_folder(const Walk *walk, const char *key)
{
    const HclNode *records = hcl_node_member(walk->manifest, "Modules");
    for (size_t i = 0; records && i < records->children->len; i++) {
        const HclNode *record = records->children->pdata[i];
        if (g_strcmp0(hcl_node_string(record, "Key"), key) == 0)
            return hcl_node_string(record, "Dir");
    }
    return NULL;
}

static void follow_call(const ModuleScope *module, const HclNode *call)
{
    if (!hcl_node_member(call, "source"))
        return; /* this block is in an override file, and changes another argument */

    Walk *walk = module->walk;
    const char *source = hcl_node_string(call, "source");
    g_autofree char *key = g_strconcat(module->key, *module->key ? "." : "", call->key, NULL);
    if (source && (g_str_has_prefix(source, "./") || g_str_has_prefix(source, "../"))) {
        g_autofree char *folder = path_in(module->folder, source);
        visit_module(walk, folder, key, call);
        return;
    }

    const char *folder = downloaded_folder(walk, key);
    if (folder)
        visit_module(walk, folder, key, call);
    else
        problems_refuse(walk->problems, call,
                        "module %s is not downloaded, so it cannot be checked: run `tofu get` or "
                        "`terraform get` first",
                        key);
}

static void visit_module(Walk *walk, const char *folder, const char *key, const HclNode *call)
{
    char *real_path = realpath(folder, NULL);
    if (real_path && !g_hash_table_add(walk->visited, real_path))
        return;

    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GHashTable) providers = g_hash_table_new(g_str_hash, g_str_equal);
    ModuleScope module = { walk, folder, key, { .kind = HCL_LIST, .children = files }, providers };
    read_files(&module, call);

    if (!call)
        walk->configuration->backend = find_backend(&module);
    collect_requirements(&module);
    collect_provider_blocks(&module);
    static const char *const kinds[] = { "resource", "data", "ephemeral", "action" };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        collect_resources(&module, &module.all, kinds[i]);

    g_autoptr(GPtrArray) checks = members_within(&module.all, "check");
    for (size_t i = 0; i < checks->len; i++)
        collect_resources(&module, checks->pdata[i], "data");

    g_autoptr(GPtrArray) calls = members_within(&module.all, "module");
    for (size_t i = 0; i < calls->len; i++)
        follow_call(&module, calls->pdata[i]);
}

Configuration *configuration_load(Problems *problems)
{
    Configuration *configuration = g_new0(Configuration, 1);
    configuration->files = g_ptr_array_new_with_free_func((GDestroyNotify)hcl_node_free);
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        configuration->usages[i].pins = g_ptr_array_new();
        configuration->usages[i].blocks = g_array_new(false, false, sizeof(ConfigurationBlock));
    }

    g_autofree char *path = g_build_filename(project_data_folder(), "modules/modules.json", NULL);
    g_autoptr(HclNode) manifest =
        g_file_test(path, G_FILE_TEST_EXISTS) ? problems_read(problems, path, NULL) : NULL;
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    Walk walk = { configuration, problems, manifest, visited };
    visit_module(&walk, ".", "", NULL);
    return configuration;
}

void configuration_free(Configuration *configuration)
{
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        g_ptr_array_unref(configuration->usages[i].pins);
        g_array_unref(configuration->usages[i].blocks);
    }
    g_ptr_array_unref(configuration->files);
    g_free(configuration);
}
