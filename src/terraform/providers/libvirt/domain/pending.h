/* The changes that a running domain has in its stored definition, but not yet in its guest.
 *
 * They are noted in the live definition's <metadata> before the stored one is changed. So the next
 * apply can finish them, however this one ends, and the note vanishes when the domain stops. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    PENDING_DISK,
    PENDING_NIC,
} PendingKind;

/* A device that is to be made in the guest what it is in the stored definition. */
typedef struct {
    PendingKind kind;
    char *id;    /* a disk's target, or a NIC's MAC */
    bool replug; /* it is to be taken out and put in again, even if it looks the same */
} PendingDevice;

typedef struct {
    bool restart;
    /* With `restart`, the checksum of the definition from which the guest was started, if known.
     * It tells when the edit has been taken back. */
    char *started_from;
    GArray *devices; /* of PendingDevice */
} Pending;

/* `live` is the live definition's <domain>, or NULL if the domain is off. */
Pending *pending_read(const xmlNode *live);
bool pending_store(TfCall *call, virDomain *domain, const Pending *pending);
void pending_free(Pending *pending);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pending, pending_free)

bool pending_is_empty(const Pending *pending);
void pending_add_device(Pending *pending, PendingKind kind, const char *id, bool replug);

/* The device's element in a <domain>, or NULL. */
xmlNode *pending_find_device(const PendingDevice *device, const xmlNode *root);
