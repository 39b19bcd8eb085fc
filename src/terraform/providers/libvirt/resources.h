/* The provider's resources and data sources, and what their tables share. */
#pragma once

#include "terraform/plugin/call.h"

#define ID_ATTRIBUTE(text) \
    { \
        "id", &tf_string, TF_OPTIONAL | TF_COMPUTED, .doc = (text) \
    }

#define ACTIVE_ATTRIBUTE(text) \
    { \
        "active", &tf_bool, TF_COMPUTED, .doc = (text) \
    }

/* For a network or pool, which has an ACTIVE_ATTRIBUTE. It plans that the object runs, so that an
 * apply starts one that is stopped. */
static inline void plan_active(TfCall *call)
{
    if (!call->prior || !tf_is_null(call->prior, "active"))
        tf_set_bool(call->state, "active", true);
}

extern const TfResource cloudinit_disk_resource;
extern const TfResource combustion_resource;
extern const TfResource domain_resource;
extern const TfResource ignition_resource;
extern const TfResource network_resource;
extern const TfResource pool_resource;
extern const TfResource volume_resource;

extern const TfResource dns_host_template_source;
extern const TfResource dns_srv_template_source;
extern const TfResource dnsmasq_options_template_source;
extern const TfResource node_device_info_source;
extern const TfResource node_devices_source;
extern const TfResource node_info_source;

const TfProvider *libvirt_provider(void);
