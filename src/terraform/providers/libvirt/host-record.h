/* Host records are small pieces of data that the provider stores on the libvirt host, about objects
 * that have no place for metadata of their own, such as volumes.
 *
 * A record is the description of a libvirt secret that has no value and that nothing uses. A secret
 * is the only object that libvirt stores for a client without listing it among the VMs, disks or
 * networks. On a host without the secret driver, reading finds no record and writing does
 * nothing. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* What `text` and `number` mean depends on the kind of record. For projects and runs, see
 * project-id.h. */
typedef struct {
    char *text;
    int64_t number;
    bool by_this_project;
    bool by_this_run;
} HostRecord;

void host_record_free(HostRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostRecord, host_record_free)

/* Finds a record by its kind and its subject, such as "raw volume" and a volume's key. Returns NULL
 * without a failure if there is none. */
HostRecord *host_record_read(TfCall *call, virConnect *connection, const char *kind,
                             const char *subject);
bool host_record_write(TfCall *call, virConnect *connection, const char *kind, const char *subject,
                       const char *text, int64_t number);
bool host_record_remove(TfCall *call, virConnect *connection, const char *kind,
                        const char *subject);

/* Whether an earlier command of this project wrote the record, which may be NULL. */
bool host_record_is_from_earlier_run(const HostRecord *record);
