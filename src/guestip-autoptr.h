/* Lets guestip's own programs use g_autoptr() with the public objects. This is not in guestip.h,
 * because users of the library need not have GLib's headers. */
#pragma once

#include <glib.h>
#include <guestip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipCancel, guestip_cancel_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipClient, guestip_client_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipError, guestip_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipEvent, guestip_event_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipRequest, guestip_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipResult, guestip_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipResults, guestip_results_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuestipWait, guestip_wait_free)
