/* Makes a module of a back end. The build defines BACKEND as the name of its table. */
#include "hypervisors/backend.h"
#include "util/module.h"

MODULE_EXPORT(&BACKEND);
