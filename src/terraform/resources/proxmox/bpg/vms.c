/* The data source proxmox_virtual_environment_vms, which mostly serves to find a template. */
#include "terraform/resources/proxmox/job.h"
#include "terraform/resources/proxmox/resources.h"
#include "terraform/resources/proxmox/vm/codecs.h"

static const TfAttribute filter_attributes[] = {
    { "name", &tf_string, TF_REQUIRED, .one_of = "name,node_name,status,template",
      .doc = "What to compare." },
    { "values", &tf_string_list, TF_REQUIRED, .doc = "One of these must match." },
    { "regex", &tf_bool, TF_OPTIONAL, .doc = "Whether they are regular expressions." },
    { 0 },
};

static const TfAttribute found_attributes[] = {
    { "name", &tf_string, .doc = "Its name." },
    { "vm_id", &tf_int, .doc = "Its id." },
    { "node_name", &tf_string, .doc = "Its node." },
    { "tags", &tf_string_list, .doc = "Its tags." },
    { "status", &tf_string, .doc = "`running` or `stopped`." },
    { "template", &tf_bool, .doc = "Whether it is a template." },
    { 0 },
};

static const TfAttribute vms_attributes[] = {
    LEGACY_ID_ROW("Has no meaning."),
    { "node_name", &tf_string, TF_OPTIONAL, .doc = "Only VMs on this node." },
    { "tags", &tf_string_list, TF_OPTIONAL, .doc = "Only VMs with all these tags." },
    { "filter", TF_BLOCK_LIST(filter_attributes), TF_OPTIONAL, .doc = "Only VMs that pass each." },
    { "vms", TF_LIST_OF(TF_OBJECT_OF(found_attributes)), TF_COMPUTED,
      .doc = "The VMs and templates, by node and then by id." },
    { 0 },
};

static bool validate_vms(TfCall *call, GError **error)
{
    for (size_t i = 0; i < tf_count(call->config, "filter"); i++) {
        const TfValue *filter = tf_item(call->config, "filter", i);
        g_auto(GStrv) values = tf_get_strv(filter, "values");

        for (char **value = values; *value && tf_get_bool(filter, "regex"); value++) {
            g_autoptr(GRegex) regex = g_regex_new(*value, 0, 0, error);

            if (!regex)
                return tf_blame(call, tf_path(call, "filter.%zu.values", i));
        }
    }
    return true;
}

static bool passes(const TfValue *vm, const TfValue *filter)
{
    const char *name = tf_get_string(filter, "name");
    const char *actual = tf_get_string(vm, name) ?: tf_get_bool(vm, name) ? "true" : "false";
    g_auto(GStrv) values = tf_get_strv(filter, "values");

    for (char **value = values; *value; value++) {
        if (tf_get_bool(filter, "regex") ? g_regex_match_simple(*value, actual, 0, 0)
                                         : g_str_equal(*value, actual))
            return true;
    }
    return false;
}

static bool is_wanted(const TfValue *vm, const TfValue *config)
{
    g_auto(GStrv) wanted = tf_get_strv(config, "tags");
    g_auto(GStrv) tags = tf_get_strv(vm, "tags");

    for (char **tag = wanted; *tag; tag++) {
        if (*g_strstrip(*tag) && !g_strv_contains((const char *const *)tags, *tag))
            return false;
    }
    for (size_t i = 0; i < tf_count(config, "filter"); i++) {
        if (!passes(vm, tf_item(config, "filter", i)))
            return false;
    }
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    const int64_t first = json_member_int(*(json_object *const *)a, "vmid", 0);
    const int64_t second = json_member_int(*(json_object *const *)b, "vmid", 0);

    return (first > second) - (first < second);
}

static bool add_node(Job *job, const char *node, GError **error)
{
    g_autofree char *path = proxmox_path("nodes", node, "qemu", NULL);
    g_autoptr(json_object) entries = job_list(job, path, NULL, error);

    if (!entries)
        return false;
    if (json_object_array_length(entries) > 1)
        json_object_array_sort(entries, compare_ids);

    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        g_autoptr(TfValue) vm = tf_value_new_object();

        tf_set_string(vm, "name", json_member_string(entry, "name") ?: "");
        tf_set_int(vm, "vm_id", json_member_int(entry, "vmid", 0));
        tf_set_string(vm, "node_name", node);
        tf_set(vm, "tags", codec_tag_list.decode(json_member_string(entry, "tags"), NULL));
        tf_set_string(vm, "status", json_member_string(entry, "status") ?: "");
        tf_set_bool(vm, "template", json_member_int(entry, "template", 0));
        if (is_wanted(vm, job->call->config))
            tf_append(job->call->state, "vms", g_steal_pointer(&vm));
    }
    return true;
}

static bool add_all_nodes(Job *job, GError **error)
{
    g_autoptr(json_object) entries = job_list(job, "/nodes", NULL, error);
    g_autoptr(Texts) nodes = texts_new();

    for (size_t i = 0; entries && i < json_object_array_length(entries); i++) {
        const char *name = json_member_string(json_object_array_get_idx(entries, i), "node");

        if (name)
            texts_set(nodes, name, "");
    }
    FOR_EACH_NODE(node, nodes)
    {
        g_autoptr(GError) failure = NULL;

        if (add_node(job, g_tree_node_key(node), &failure))
            continue;
        if (!g_error_matches(failure, JOB_ERROR, JOB_UNREACHABLE)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        tf_warning(job->call, NULL, "The list of VMs may be incomplete", "%s is left out. %s",
                   (const char *)g_tree_node_key(node), failure->message);
    }
    return entries != NULL;
}

static bool read_vms(TfCall *call, GError **error)
{
    Job job = job_begin(call);
    const char *node = tf_get_nonempty(call->config, "node_name");

    tf_set_string(call->state, "id", "vms");
    tf_set(call->state, "vms", tf_value_new_list());
    if (!node)
        return add_all_nodes(&job, error);
    return add_node(&job, node, error) || tf_blame(call, "node_name");
}

const TfResource bpg_vms_data_source = {
    .name = "proxmox_virtual_environment_vms",
    .doc = "The VMs and templates that pass some filters.",
    .attributes = vms_attributes,
    .validate = validate_vms,
    .read = read_vms,
};
