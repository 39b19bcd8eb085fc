/* Makes a module of the writer of cloud-init images. */
#include "terraform/providers/telmate/cidata-module.h"
#include "util/module.h"

static const CidataModule table = { cidata_write };

MODULE_EXPORT(&table);
