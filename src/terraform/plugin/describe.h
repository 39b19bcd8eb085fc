/* A provider's tables as plain data. */
#pragma once

#include "terraform/plugin/tables.h"

/* A type in Terraform's JSON notation, such as ["list","string"]. */
char *tf_type_to_json(const TfType *type);
/* All that the tables say, as docs/terraform/kit.md sets out. The reference pages are made from
 * it, and `guestip terraform use` checks projects against it. */
char *tf_provider_to_json(const TfProvider *provider);
