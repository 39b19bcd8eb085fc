/* The one symbol of the module that writes cloud-init images. */
#include "terraform/providers/telmate/cidata-module.h"

#include <guestip.h>

GUESTIP_API const CidataModule guestip_cidata_module = { GUESTIP_VERSION, cidata_write };
