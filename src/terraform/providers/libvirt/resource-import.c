/* What the provider's resources share for `terraform import`. */
#include "terraform/providers/libvirt/resource-import.h"

#include "util/text.h"

bool import_by_id(TfCall *call, GError **error)
{
    tf_set_string(call->state, "id", call->import_id);
    return true;
}

bool import_by_uuid(TfCall *call, GError **error)
{
    if (!g_uuid_string_is_valid(call->import_id))
        return tf_error(call, NULL, "Not a UUID", "A %s is imported by its UUID, not by \"%s\".",
                        call->resource->name, call->import_id);

    g_autofree char *uuid = g_ascii_strdown(call->import_id, -1);
    tf_set_string(call->state, "id", uuid);
    return true;
}

bool is_being_imported(const TfCall *call)
{
    return call->prior && !tf_get_nonempty(call->prior, "name");
}

bool report_name_taken(TfCall *call, const char *kind, const char *name, const char *import_id)
{
    g_autofree char *id = text_shell_word(import_id);

    return tf_error(call, "name", "The name is taken",
                    "A %s named \"%s\" exists, and was left untouched. Choose another name, or "
                    "import it:\n  terraform import %s.NAME %s",
                    kind, name, call->resource->name, id);
}
