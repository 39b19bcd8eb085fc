/* Makes a module of a Terraform provider. The build defines PROVIDER as the name of its table. */
#include "terraform/plugin/provider-module.h"
#include "util/module.h"

MODULE_EXPORT(&PROVIDER);
