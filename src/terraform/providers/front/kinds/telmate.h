/* The resource of Telmate/proxmox that the front serves. */
#pragma once

#include "terraform/providers/front/kinds/proxmox-login.h"

extern const FrontedResource telmate_fronted_vm;
