/* The entry point of a provider that lives in a module, terraform-NAME.so. The program loads only
 * the module that Terraform asks for, so it runs without the libraries of the others. */
#pragma once

#include "terraform/plugin/tables.h"

typedef struct {
    /* This is called once, before any thread starts. It may build tables, which are never freed. */
    const TfProvider *(*get_provider)(void);
} TfModule;

extern const TfModule libvirt_provider_module;
extern const TfModule telmate_provider_module;
