/* The short script that Terraform starts in place of a provider's program. */
#include "cli/terraform/launcher.h"

#include "launcher-text.h"
#include "override-launcher-text.h"

#include <string.h>

const char launcher_mirror_text[] = LAUNCHER_TEXT;

char *launcher_name(const UpstreamProvider *upstream)
{
    return g_strconcat("terraform-provider-", upstream->type, NULL);
}

char *launcher_text(const UpstreamProvider *upstream, bool own)
{
    g_autofree char *front = g_strdup_printf("front %s \"$upstream\"", upstream->front);
    GString *text = g_string_new(OVERRIDE_LAUNCHER_TEXT);
    g_string_replace(text, "ARGUMENTS", own ? upstream->own_provider : front, 1);
    return g_string_free(text, false);
}

bool launcher_recognise(const char *contents, size_t size)
{
    static const char opening[] = "#!/bin/sh\n# Starts a guestip provider";
    return size >= strlen(opening) && memcmp(contents, opening, strlen(opening)) == 0;
}
