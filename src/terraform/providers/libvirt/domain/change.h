/* Works out what an update does to a domain. The plan uses this to announce a restart or a
 * replacement, and the update uses it to make the change.
 *
 * libvirt has two definitions of a domain. The live one is what the running guest has, and the
 * stored one is what it gets at its next start. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disk-change.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "util/xml.h"

typedef struct {
    virConnect *connection;
    xmlDoc *stored; /* the stored definition as it is now */
    xmlDoc *live;   /* the live definition, or NULL if the domain is off */
    PendingChanges *pending;
    bool must_define; /* `stored` must be defined even if the edit changes nothing */

    /* change_pair_disks() sets these. */
    TfValue *planned; /* a copy of the state, with placeholders for what is not known yet */
    DiskChange *disks;

    /* change_merge() sets this to the new stored definition, or leaves it NULL if the old one can
     * stay. It also adds to `pending`. */
    xmlDoc *definition;
} DomainChange;

/* Reads the domain. Call change_pair_disks() and then change_merge(), as far as they are needed. */
DomainChange *change_new(TfCall *call, virDomain *domain);
void change_pair_disks(TfCall *call, DomainChange *change);
bool change_merge(TfCall *call, DomainChange *change, DefinitionUse use);
void change_free(DomainChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DomainChange, change_free)

/* Whether the domain needs an update although the configuration is unchanged, for example because
 * somebody has removed one of its NICs. */
bool change_is_due(const TfCall *call, const DomainChange *change);
