/* Turns failures of libvirt into Terraform's diagnostics.
 *
 * Throughout this provider, a function that takes a TfCall reports its own failure there. Where it
 * returns NULL both for "not found" and for a failure, tf_failed() tells the two apart. A `path`
 * names the attribute that Terraform shows with the error, and may be NULL. */
#pragma once

#include <libvirt/virterror.h>

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Whether this thread's last libvirt call failed with that code. */
bool last_error_is(virErrorNumber code);

/* Reports the failure of this thread's last libvirt call, and returns false. `doing` completes the
 * title "Cannot ...". Make no libvirt call among the arguments, since any call clears the
 * failure. */
bool report_libvirt(TfCall *call, const char *path, const char *doing, ...) G_GNUC_PRINTF(3, 4);

/* Reports a GError under the title `summary`, and returns false. */
bool report_error(TfCall *call, const char *path, const char *summary, const GError *error);

/* Parses and frees the text that a vir...GetXMLDesc() call has just returned. If the text is NULL,
 * this reports the failure of that call. `root` is the root element to expect. */
xmlDoc *parse_libvirt_xml(TfCall *call, char *text, const char *root);
