/* The hypervisor that a provider's block names, as guestip reaches it. */
#pragma once

#include "terraform/plugin/value.h"
#include "terraform/wait/library-client.h"

typedef struct {
    GuestipClient *client;
    char *uri;           /* for guestip_request_add_vm() */
    char *address;       /* tells it from other hypervisors */
    const char *sources; /* for guestip_request_add_sources(); NULL is all */
    char *why_no_access; /* NULL, unless the block has a setting that guestip cannot follow */
} Site;

/* Fills in a site, whose client exists, from the provider's block. It looks at the environment
 * exactly where the upstream provider does. Fails if guestip cannot connect in the way that the
 * block asks for. */
typedef bool (*SiteConfigureFunc)(const TfValue *config, Site *site, GError **error);

/* Does not connect. A failure becomes why_no_access. */
Site *site_new(SiteConfigureFunc configure, const TfValue *config);
void site_free(Site *site);

/* For a SiteConfigureFunc. */

/* The argument if it is set and not empty, else the first such of the variables, which are joined
 * by commas; else NULL. */
const char *site_setting(const TfValue *config, const char *argument, const char *variables);
/* The argument if it is set, else the variable, read as HashiCorp's SDK reads a bool. */
bool site_flag(const TfValue *config, const char *argument, const char *variable);
/* Sets one of the client's settings, unless the value is NULL. */
bool site_set(Site *site, GuestipSetting setting, const char *value, GError **error);
/* Trusts any certificate, or else those that the environment names for the upstream provider. */
bool site_set_trust(Site *site, bool insecure, GError **error);
/* Fails, with that reason. */
bool site_refuse(const char *why, GError **error);
