/* The changes that a running domain has in its stored definition, but not yet in its guest.
 *
 * They are listed in the live definition's <metadata> before the stored definition is changed. So
 * the next apply can finish them, however this one ends, and the list vanishes when the domain
 * stops. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    PENDING_DISK,
    PENDING_NIC,
} PendingKind;

/* A device that differs between the running guest and the stored definition. */
typedef struct {
    PendingKind kind;
    char *id;    /* a disk's target, or a NIC's MAC */
    bool replug; /* it must be unplugged and plugged in again, even if it looks the same */
} PendingDevice;

typedef struct {
    bool restart;
    /* If a restart is pending, this is the checksum of the definition from which the guest was
     * started, or NULL if that is not known. It shows when a later edit has taken the change
     * back. */
    char *started_from;
    GArray *devices; /* of PendingDevice */
} PendingChanges;

/* `live` is the live definition's <domain>, or NULL if the domain is off. */
PendingChanges *pending_read(const xmlNode *live);
bool pending_store(TfCall *call, virDomain *domain, const PendingChanges *pending);
void pending_free(PendingChanges *pending);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PendingChanges, pending_free)

bool pending_is_empty(const PendingChanges *pending);
void pending_add_device(PendingChanges *pending, PendingKind kind, const char *id, bool replug);

/* The device's element in a <domain>, or NULL. */
xmlNode *pending_find_device(const PendingDevice *device, const xmlNode *root);
