/* Runs the looks that call libvirt on worker threads, since those calls block. */
#pragma once

#include "hypervisors/libvirt/vm.h"

/* Starts a look at the machine, the agent, the leases or the neighbours. When it ends, the VM is
 * updated and the task is completed as Backend.look describes. */
void libvirt_look_job_start(Vm *vm, Topic topic, GTask *task);

/* Fails the tasks of the VM's jobs. The workers go on, but their results are thrown away. */
void libvirt_look_jobs_abandon(Vm *vm);
