/* Creates, reads and deletes the volume that a resource manages. This serves libvirt_volume and the
 * first-boot volumes.
 *
 * Before the volume is created, a host record (see host-record.h) says that this project is
 * creating it, so that the next apply can recognise the volume if this one is killed. The record is
 * removed once Terraform shows that it has the volume in its state.
 *
 * The record holds the volume's `origin`. That is a short text which differs between two volumes of
 * one name if one cannot stand in for the other, such as a digest of the image's URL. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

#define VOLUME_NAME_ATTRIBUTE \
    { \
        "name", &tf_string, TF_REQUIRED | TF_REPLACES, \
            .doc = "The volume's name, which no other volume of the pool may have." \
    }
#define VOLUME_POOL_ATTRIBUTE \
    { \
        "pool", &tf_string, TF_OPTIONAL | TF_REPLACES, .default_text = "default", \
                                                       .doc = "The name of the storage pool." \
    }

/* Returns a <volume> with the name in the call's state. */
xmlDoc *managed_volume_definition(const TfCall *call, const char *format, int64_t capacity);

/* Deals with a volume that a killed apply has left under the resource's name. If it is complete and
 * has that origin, it is put in the state and returned. Otherwise this returns NULL without a
 * failure, after deleting the volume if it is half-written. With a NULL origin, a complete
 * first-boot volume is deleted too. */
virStorageVol *managed_volume_adopt(TfCall *call, virStoragePool *pool, const char *origin);

/* Applies the resource's stylesheet to the definition, creates the volume and puts it in the state.
 * With a NULL origin, the volume counts as half-written until managed_volume_complete() is
 * called. */
virStorageVol *managed_volume_create(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                     const char *origin);
/* Records that the volume has all its contents, so that a later apply may adopt it. */
bool managed_volume_complete(TfCall *call, virStorageVol *volume, const char *origin);

/* Deletes a volume whose upload has failed. If that fails too, the volume stays in the state,
 * tainted. */
void managed_volume_undo_create(TfCall *call, virStorageVol *volume);

/* Returns the volume in the state, which has that origin. If the volume is gone, this calls
 * tf_gone() and returns NULL. If its pool is no longer defined, the file may still exist, so this
 * only warns and returns NULL. */
virStorageVol *managed_volume_read(TfCall *call, virConnect *connection, const char *origin);

/* The delete handler of every resource that is a volume. */
bool managed_volume_delete(TfCall *call, GError **error);
