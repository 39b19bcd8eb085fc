/* Notes: small records that the provider keeps on the host, about objects that have no place for
 * metadata of their own, such as volumes.
 *
 * A note is the description of a libvirt secret that has no value and no use. That is the only
 * object that libvirt stores for a client without showing it among the VMs, disks or networks. A
 * host without the secret driver keeps no notes: there, reading finds none and writing is skipped.
 */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

typedef struct {
    char *text;
    int64_t number;
    bool by_this_project;
    bool by_this_run;
} HostRecord;

void host_record_free(HostRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostRecord, host_record_free)

/* A note is found by its kind and its subject, such as "raw volume" and a volume's key. This gives
 * NULL, without a failure, if there is none. */
HostRecord *host_record_read(TfCall *call, virConnect *connection, const char *kind,
                             const char *subject);
bool host_record_write(TfCall *call, virConnect *connection, const char *kind, const char *subject,
                       const char *text, int64_t number);
bool host_record_remove(TfCall *call, virConnect *connection, const char *kind,
                        const char *subject);

/* Whether an earlier command of this project wrote it. The note may be NULL. */
bool host_record_is_from_earlier_run(const HostRecord *record);
