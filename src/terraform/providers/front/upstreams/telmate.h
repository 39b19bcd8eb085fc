/* The resource of Telmate/proxmox that the front serves. */
#pragma once

#include "terraform/providers/front/upstreams/proxmox-login.h"

extern const FrontedResource telmate_fronted_vm;
