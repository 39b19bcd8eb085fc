/* A provider that is loaded on demand, so that its libraries cost the others nothing.
 *
 * Provider NAME is the module terraform-NAME.so. One of its files has this line:
 *
 *     TF_MODULE(get_provider);
 */
#pragma once

#include "terraform/plugin/tables.h"

typedef struct {
    const char *version; /* stays first: the rest is read only if it is the program's own */
    /* Called once, before any thread starts. It may generate tables, which are never freed. */
    const TfProvider *(*get_provider)(void);
} TfModule;

#define TF_MODULE_SYMBOL "guestip_terraform_module"
#define TF_MODULE(function) \
    __attribute__((visibility("default"))) \
    const TfModule guestip_terraform_module = { GUESTIP_VERSION, function }
