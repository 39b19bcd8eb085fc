/* The table of a provider that is loaded on demand, as the module terraform-NAME.so. */
#pragma once

#include "terraform/plugin/tables.h"

typedef struct {
    /* Called once, before any thread starts. It may generate tables, which are never freed. */
    const TfProvider *(*get_provider)(void);
} TfModule;

extern const TfModule libvirt_provider_module;
extern const TfModule telmate_provider_module;
