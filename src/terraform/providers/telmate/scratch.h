/* A private file in the provider's tmp_dir, which is removed when it is freed. */
#pragma once

#include "terraform/providers/telmate/api-context.h"

typedef struct {
    char *path;
    int descriptor;
} Scratch;

Scratch *scratch_new(const Job *job, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
bool scratch_write(const void *bytes, size_t size, const Scratch *scratch, GError **error);
