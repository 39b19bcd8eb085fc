/* Brings a VM's stored addresses up to date in a refresh, with one look and no wait.
 *
 * What to look for depends on the VM's settings, which the upstream provider reads first. They have
 * seldom changed, so the look starts at once from the stored ones, and runs while the provider
 * reads. If they turn out to have changed, that look is dropped and another is made. */
#pragma once

#include "terraform/providers/front/front-request.h"

typedef struct AddressRefresh AddressRefresh;

/* Starts the look for the stored state, which has to stay unchanged until the refresh is freed. */
AddressRefresh *refreshing_start(FrontRequest *request, const TfValue *prior);
/* Sets the results and outputs in the state that the provider has read. That state has the front's
 * additions, as they were stored. */
void refreshing_finish(AddressRefresh *refresh, TfValue *state);
/* Blocks until the look has ended. */
void refreshing_free(AddressRefresh *refresh);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressRefresh, refreshing_free)
