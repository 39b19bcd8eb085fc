/* What an update does to a domain. A plan works this out to announce it, and the update to do it.
 */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disk-change.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "util/xml.h"

typedef struct {
    virConnect *connection;
    xmlDoc *stored; /* the definitions as they are now */
    xmlDoc *live;   /* NULL if the domain is off */
    Pending *pending;
    bool must_define; /* the host does not have `stored` for the next start */

    /* change_pair_disks() sets these. */
    TfValue *planned; /* a copy of the state, with stand-ins for what is not known yet */
    DiskChange *disks;

    /* change_merge() sets this, unless the stored definition can stay, and adds to `pending`. */
    xmlDoc *definition;
} DomainChange;

/* Reads the domain. The two other steps follow in order, as far as they are needed. */
DomainChange *change_new(TfCall *call, virDomain *domain);
void change_pair_disks(TfCall *call, DomainChange *change);
bool change_merge(TfCall *call, DomainChange *change, DefinitionUse use);
void change_free(DomainChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DomainChange, change_free)

/* Whether the host has something to put right even if the configuration is as it was. */
bool change_is_due(const TfCall *call, const DomainChange *change);
