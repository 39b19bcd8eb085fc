/* The life of the volume that a resource is: a libvirt_volume, or a seed (see seed.h).
 *
 * Before the volume is created, a note (see note.h) claims it for this project, so that the next
 * apply can recognise it if this one is killed. The claim is dropped once Terraform shows that it
 * has the volume in its state. A claim holds the volume's `origin`: a short text that differs
 * between volumes of one name that cannot stand in for each other. */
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

/* A <volume> with the resource's name. */
xmlDoc *managed_volume_definition(const TfCall *call, const char *format, int64_t capacity);

/* Deals with what a killed apply has left under the resource's name. A whole volume of that origin
 * is put in the state, and returned. A half-written one is deleted, and so is any other if `origin`
 * is NULL. Otherwise this gives NULL, without a failure. */
virStorageVol *managed_volume_adopt(TfCall *call, virStoragePool *pool, const char *origin);

/* Creates the volume as the resource's stylesheet leaves it. From then on it is in the state. With
 * no origin, it counts as half-written until managed_volume_complete(). */
virStorageVol *managed_volume_create(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                     const char *origin);
bool managed_volume_complete(TfCall *call, virStorageVol *volume, const char *origin);

/* Takes a create back. If it cannot, the volume stays in the state, tainted. */
void managed_volume_undo_create(TfCall *call, virStorageVol *volume);

/* The volume that the state stands for, which has that origin. This gives NULL without a failure
 * if the volume is gone, which it says with tf_gone(), or if the host cannot tell. */
virStorageVol *managed_volume_read(TfCall *call, virConnect *connection, const char *origin);

/* The delete handler of every resource that is a volume. */
bool managed_volume_delete(TfCall *call, GError **error);
