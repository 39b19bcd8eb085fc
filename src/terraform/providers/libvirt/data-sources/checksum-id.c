/* The ids of data sources. */
#include "terraform/providers/libvirt/data-sources/checksum-id.h"

#include <zlib.h>

void set_checksum_id(TfCall *call, const char *text)
{
    g_autofree char *id = g_strdup_printf("%lu", crc32_z(0, (const Bytef *)text, strlen(text)));

    tf_set_string(call->state, "id", id);
}
