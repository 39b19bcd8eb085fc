/* Opens a libvirt connection without making polkit show a password dialog.
 *
 * The daemon asks polkit whether a client may connect, and always allows polkit to ask the user.
 * polkit then turns to the authentication agent of the client's process, or else to that of its
 * desktop session, which shows the dialog. libvirt gives a client no flag to prevent that. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"

/* Like libvirt_open(), but fails with REASON_DENIED where polkit would ask for a password. */
virConnect *libvirt_open_without_dialog(const char *uri, unsigned flags, GError **error);
