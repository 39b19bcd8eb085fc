/* H */
#pragma once

#include <libvirt/virterror.h>

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

bool last_error_is(virErrorNumber code);
bool report_libvirt(TfCall *call, const char *path, const char *doing, ...) G_GNUC_PRINTF(3, 4);
bool report_error(TfCall *call, const char *path, const char *summary, const GError *error);
xmlDoc *parse_libvirt_xml(TfCall *call, char *text, const char *root);
