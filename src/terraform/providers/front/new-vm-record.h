/* Keeps a new VM from being lost if the front or Terraform is killed while the front waits for it.
 * Terraform learns of a VM only from the reply to its create, and the front holds that reply back
 * until the wait is over. In that time the VM is in no state.
 *
 * So the front first writes a record of the VM in Terraform's data folder. A later create with the
 * same configuration finds the record, and takes over that VM instead of making another. A record
 * holds only what the plan did not know, such as the VM's id and MACs, and so none of the
 * configuration's secrets. Its file is locked for as long as a process is waiting for the VM. */
#pragma once

#include "terraform/providers/front/front-request.h"

typedef struct NewVmRecord NewVmRecord;

/* Prepares the record for a create, and touches no file yet. It belongs to the request's arena.
 * Neither value has the front's additions. */
NewVmRecord *new_vm_record_new(FrontRequest *request, const TfValue *config,
                               const TfValue *planned);

/* Looks for a VM that a killed create has left. If the upstream provider still finds it, this sets
 * *reply and *state as if that provider had just created it. If the provider cannot read it, *reply
 * has that error. If there is no such VM, both stay NULL. */
bool new_vm_record_recover(NewVmRecord *record, const Pb__ChangeRequest *create,
                           Pb__ApplyReply **reply, TfValue **state, GError **error);
/* Writes the record of a VM that has just been created. A failure is only logged. */
void new_vm_record_write(NewVmRecord *record, const Pb__ApplyReply *reply, const TfValue *state);
/* Removes the record. Call this when the reply is about to go to Terraform. */
void new_vm_record_remove(NewVmRecord *record);

/* Removes any record of a VM that has reached a state in another way, such as an import. */
void new_vm_record_forget(FrontRequest *request, const TfValue *state);
