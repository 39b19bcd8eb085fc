/* libvirt_pool: a directory or an LVM volume group that holds volumes. */
#include "terraform/providers/libvirt/creation-record.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

/* libvirt drops doubled and trailing slashes, so paths that differ only in those are the same. */
static bool equivalent_path(const TfValue *stored, const TfValue *other)
{
    if (!tf_get_nonempty(stored, NULL) || !tf_get_nonempty(other, NULL))
        return false;

    g_autofree char *first = g_canonicalize_filename(tf_get_string(stored, NULL), "/");
    g_autofree char *second = g_canonicalize_filename(tf_get_string(other, NULL), "/");
    return g_str_equal(first, second);
}

static const TfAttribute target_attributes[] = {
    { "path", &tf_string, TF_OPTIONAL | TF_COMPUTED, .equivalent = equivalent_path,
      .doc = "The directory on the host, which is created if need be. Another directory replaces "
             "the pool." },
    { 0 },
};

static const TfAttribute device_attributes[] = {
    { "path", &tf_string, TF_OPTIONAL, .doc = "A block device. Its contents are overwritten." },
    { 0 },
};

static const TfAttribute source_attributes[] = {
    { "name", &tf_string, TF_OPTIONAL,
      .doc = "The name of the volume group. By default it is the pool's name." },
    { "device", TF_BLOCK_LIST(device_attributes), TF_OPTIONAL,
      .doc = "The devices to create the volume group on. Without any, the group must exist "
             "already, and outlives the pool." },
    { 0 },
};

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("The pool's UUID."),
    { "name", &tf_string, TF_REQUIRED | TF_REPLACES,
      .doc = "The pool's name, which must be unique on the host." },
    { "type", &tf_string, TF_REQUIRED | TF_REPLACES, .one_of = "dir,logical",
      .doc = "A directory, or an LVM volume group." },
    { "target", TF_BLOCK_LIST(target_attributes), TF_OPTIONAL | TF_COMPUTED, .max_items = 1,
      .doc = "Where the volumes are." },
    { "path", &tf_string, TF_OPTIONAL, .deprecated = "Use target { path = ... }.",
      .equivalent = equivalent_path, .doc = "The same as `target.path`." },
    { "source", TF_BLOCK_LIST(source_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "The volume group of a `logical` pool. Another group or other devices replace the "
             "pool, but removing all the `device` blocks does not." },
    { "capacity", &tf_int, TF_OPTIONAL | TF_COMPUTED, .doc = "Its size in bytes; read-only." },
    { "allocation", &tf_int, TF_OPTIONAL | TF_COMPUTED, .doc = "The bytes in use; read-only." },
    { "available", &tf_int, TF_OPTIONAL | TF_COMPUTED, .doc = "The bytes free; read-only." },
    STYLESHEET_BLOCK,
    ACTIVE_ATTRIBUTE("Whether the pool runs. An apply starts one that is stopped."),
    { 0 },
};

static const char *const size_attributes[] = { "capacity", "allocation", "available" };

/* The pool's directory may be given as `path` or as `target.path`. Returns the one that is in
 * use. */
static const char *path_attribute(const TfValue *pool)
{
    return tf_is_unknown(pool, "path") || tf_get_nonempty(pool, "path") ? "path" : "target.0.path";
}

static bool validate_pool(TfCall *call, GError **error)
{
    const TfValue *config = call->config;
    const bool is_directory = g_strcmp0(tf_get_string(config, "type"), "dir") == 0;
    const char *path = path_attribute(config);

    for (size_t i = 0; i < G_N_ELEMENTS(size_attributes); i++) {
        if (tf_get_int(config, size_attributes[i]))
            tf_warning(call, size_attributes[i], "The setting has no effect",
                       "libvirt measures a pool's %s.", size_attributes[i]);
    }
    if (tf_get_nonempty(config, "path") && tf_get_nonempty(config, "target.0.path"))
        tf_error(call, "path", "Conflicting attributes", "Keep target.path, and remove path.");
    if (is_directory && tf_is_known(config, path) && !tf_get_nonempty(config, path) &&
        tf_count(config, "xml") == 0)
        tf_error(call, "type", "The pool has no directory", "Add target { path = \"/...\" }.");
    return !tf_failed(call);
}

static const char *volume_group(const TfValue *pool)
{
    return tf_get_nonempty(pool, "source.0.name") ?: tf_get_string(pool, "name");
}

/* An import and dmacvicar/libvirt store the volume group's name and devices whatever the
 * configuration says, so a difference there need not be a change. An edit that removes all the
 * devices does have to reach the state, since the group then outlives the pool. */
static void plan_source(TfCall *call)
{
    const bool same_devices = !tf_changed(call, "source.0.device");

    if (!tf_changed(call, "source"))
        return;
    if (!tf_is_known(call->state, "source") ||
        g_strcmp0(volume_group(call->prior), volume_group(call->state)) != 0 ||
        (!same_devices && tf_count(call->state, "source.0.device") > 0))
        tf_require_replace(call, "source");
    else if (same_devices)
        copy_at(call->state, call->prior, "source");
}

/* Ignores configured values of `capacity`, `allocation` and `available`. dmacvicar/libvirt accepts
 * them as arguments, so generated configurations set them. */
static void plan_sizes(TfCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(size_attributes); i++) {
        if (call->prior)
            copy_at(call->state, call->prior, size_attributes[i]);
        else
            tf_set_unknown(call->state, size_attributes[i]);
    }
}

/* Changing from `path` to `target.path` or back, as happens after an import, does not replace the
 * pool. */
static bool plan_pool(TfCall *call, GError **error)
{
    const char *path = path_attribute(call->config);
    const TfValue *wanted = tf_get(call->config, path);

    plan_sizes(call);
    plan_active(call);
    if (!call->prior)
        return true;
    plan_source(call);
    if (!tf_is_null(wanted, NULL) &&
        !equivalent_path(tf_get(call->prior, path_attribute(call->prior)), wanted))
        tf_require_replace(call, path);
    return true;
}

static xmlDoc *pool_definition(const TfValue *pool)
{
    xmlDoc *definition = xml_new("pool");
    xmlNode *root = xmlDocGetRootElement(definition);

    xml_put(root, "@type", tf_get_string(pool, "type"));
    xml_put(root, "name", tf_get_string(pool, "name"));
    xml_put(xml_add(root, "target"), "path", tf_get_nonempty(pool, path_attribute(pool)));
    if (tf_count(pool, "source") > 0) {
        xmlNode *source = xml_add(root, "source");

        xml_put(source, "name", tf_get_nonempty(pool, "source.0.name"));
        for (size_t i = 0; i < tf_count(pool, "source.0.device"); i++)
            xml_put(xml_add(source, "device"), "@path",
                    tf_get_string(tf_item(pool, "source.0.device", i), "path"));
    }
    return definition;
}

/* Whether the directory or volume group is created and deleted together with the pool. */
static bool owns_storage(const TfValue *pool)
{
    return g_strcmp0(tf_get_string(pool, "type"), "dir") == 0 ||
           tf_count(pool, "source.0.device") > 0;
}

static bool read_details(TfCall *call, virStoragePool *pool)
{
    g_autoptr(xmlDoc) document = parse_libvirt_xml(call, virStoragePoolGetXMLDesc(pool, 0), "pool");
    if (!document)
        return false;

    const xmlNode *root = xmlDocGetRootElement(document);
    const char *path = path_attribute(call->state);
    for (size_t i = 0; i < G_N_ELEMENTS(size_attributes); i++)
        tf_set_int(call->state, size_attributes[i], xml_number(root, size_attributes[i]));
    tf_set_bool(call->state, "active", virStoragePoolIsActive(pool) != 0);
    if (!tf_get_nonempty(call->state, path))
        tf_set_string(call->state, path, xml_value(root, "target/path"));

    if (is_being_imported(call)) {
        tf_set_string(call->state, "name", xml_value(root, "name"));
        tf_set_string(call->state, "type", xml_value(root, "@type"));
        if (xml_value(root, "source/name"))
            tf_set_string(call->state, "source.0.name", xml_value(root, "source/name"));
        XML_FOR_EACH (device, xml_child(root, "source"), "device") {
            TfValue *block = tf_append(call->state, "source.0.device", tf_value_new_object());
            tf_set_string(block, "path", xml_attribute(device, "path"));
        }
    }
    return true;
}

/* Returns the pool that a killed apply created from this definition. Returns NULL without a failure
 * if the name is free, or if a killed apply's pool of another definition has been removed. */
static virStoragePool *adopt_pool(TfCall *call, virConnect *connection, const xmlNode *definition)
{
    const char *name = xml_value(definition, "name");
    g_autoptr(virStoragePool) pool = name ? virStoragePoolLookupByName(connection, name) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!pool || virStoragePoolGetUUIDString(pool, uuid) < 0)
        return NULL;

    const CreationMatch creation = creation_record_check(call, connection, uuid, definition);
    if (creation == CREATED_FROM_SAME_DEFINITION)
        return g_steal_pointer(&pool);
    if (creation == CREATED_BY_OTHERS)
        report_name_taken(call, "pool", name, uuid);
    else if ((virStoragePoolIsActive(pool) == 1 && virStoragePoolDestroy(pool) < 0) ||
             virStoragePoolUndefine(pool) < 0)
        report_libvirt(call, NULL, "remove the pool that a killed apply has left");
    return NULL;
}

static virStoragePool *define_pool(TfCall *call, virConnect *connection, bool *adopted)
{
    g_autoptr(xmlDoc) definition = pool_definition(call->state);
    g_autoptr(xmlDoc) edited = stylesheet_apply(call, definition);
    xmlNode *root = xmlDocGetRootElement(edited);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_storage(call);
    g_autoptr(virStoragePool) pool = root ? adopt_pool(call, connection, root) : NULL;
    *adopted = pool != NULL;
    if (pool || tf_failed(call) || !creation_record_write(call, connection, root))
        return g_steal_pointer(&pool);

    g_autofree char *text = xml_format(root);
    pool = virStoragePoolDefineXML(connection, text, 0);
    if (!pool) {
        report_libvirt(call, path_attribute(call->state), "define the pool");
        creation_record_remove(call, connection, xml_value(root, "uuid"));
    }
    return g_steal_pointer(&pool);
}

/* An adopted pool is started first, because a volume group that the killed apply has built already
 * cannot be built again. */
static bool build_and_start(const TfCall *call, virStoragePool *pool, bool adopted)
{
    if (adopted && (virStoragePoolIsActive(pool) == 1 || virStoragePoolCreate(pool, 0) == 0))
        return true;
    return (!owns_storage(call->state) || virStoragePoolBuild(pool, 0) == 0) &&
           virStoragePoolCreate(pool, 0) == 0;
}

static bool create_pool(TfCall *call, GError **error)
{
    bool adopted = false;
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStoragePool) pool = connection ? define_pool(call, connection, &adopted) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!pool)
        return false;

    virStoragePoolGetUUIDString(pool, uuid);
    tf_set_string(call->state, "id", uuid);
    tf_keep_state(call);

    if (!build_and_start(call, pool, adopted)) {
        const bool has_source = tf_count(call->state, "source") > 0;
        report_libvirt(call, has_source ? "source" : path_attribute(call->state), "start the pool");
        if (virStoragePoolUndefine(pool) == 0) {
            tf_gone(call);
            creation_record_remove(call, connection, uuid);
        }
        return false;
    }
    if (virStoragePoolSetAutostart(pool, true) < 0)
        return report_libvirt(call, NULL, "make the pool start with the host");
    return read_details(call, pool);
}

/* Returns NULL without a failure if the pool is gone. Since the state has the pool, this also
 * removes its creation record. */
static virStoragePool *find_pool(TfCall *call)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection || !creation_record_remove(call, connection, tf_get_string(call->state, "id")))
        return NULL;

    virStoragePool *pool =
        virStoragePoolLookupByUUIDString(connection, tf_get_string(call->state, "id"));
    if (!pool && !last_error_is(VIR_ERR_NO_STORAGE_POOL))
        report_libvirt(call, NULL, "find the pool");
    return pool;
}

static bool read_pool(TfCall *call, GError **error)
{
    g_autoptr(virStoragePool) pool = find_pool(call);

    if (!pool && !tf_failed(call))
        tf_gone(call);
    return pool ? read_details(call, pool) : !tf_failed(call);
}

static bool update_pool(TfCall *call, GError **error)
{
    if (!tf_changed(call, "active"))
        return true;

    g_autoptr(virStoragePool) pool = find_pool(call);
    if (!pool)
        return !tf_failed(call) &&
               tf_error(call, NULL, "The pool is gone", "Apply again to create it anew.");
    return storage_refresh(call, pool);
}

/* Deleting a volume group would delete its volumes too, so a pool counts as empty only if it can be
 * started and shows none. */
static bool is_empty(virStoragePool *pool)
{
    if (virStoragePoolIsActive(pool) == 0)
        virStoragePoolCreate(pool, 0);
    return virStoragePoolRefresh(pool, 0) == 0 && virStoragePoolNumOfVolumes(pool) == 0;
}

static bool delete_pool(TfCall *call, GError **error)
{
    g_autoptr(virStoragePool) pool = find_pool(call);
    if (!pool)
        return !tf_failed(call);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_storage(call);
    const bool owned = owns_storage(call->state);
    const bool empty = owned && is_empty(pool);
    const bool active = virStoragePoolIsActive(pool) == 1;
    if (active && virStoragePoolDestroy(pool) < 0)
        return report_libvirt(call, NULL, "stop the pool");

    if (owned && active && (!empty || virStoragePoolDelete(pool, 0) < 0))
        tf_warning(call, NULL, "The pool's storage was kept", "The pool is gone, but %s stays: %s.",
                   tf_get_string(call->state, path_attribute(call->state)),
                   empty ? virGetLastErrorMessage() : "it still holds volumes");
    return virStoragePoolUndefine(pool) == 0 || report_libvirt(call, NULL, "undefine the pool");
}

const TfResource pool_resource = {
    .name = "libvirt_pool",
    .doc = "A storage pool, which starts with the host. An apply starts a pool that is stopped, "
           "and so does a refresh of one of its volumes. If a pool is no longer defined, its "
           "volumes stay in the state with a warning, since their files may still exist. "
           "Destroying a pool removes its directory or volume group only if that is empty.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .validate = validate_pool,
    .plan = plan_pool,
    .create = create_pool,
    .read = read_pool,
    .update = update_pool,
    .delete = delete_pool,
    .roll_back = delete_pool,
    .import = import_by_uuid,
    .import_doc = "The pool's UUID, as `virsh pool-uuid` prints it.",
};
