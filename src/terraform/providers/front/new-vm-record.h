/* Terraform learns of a new VM only from the reply to its create, and the front holds that reply
 * back while it waits. If the front or Terraform is killed in that time, the VM is in no state.
 *
 * So the front first writes a record, in Terraform's data folder. A later create with the same
 * configuration finds the record, and takes over that VM instead of making another. A record holds
 * only what the plan did not know, such as the VM's id and MACs, and so none of the configuration's
 * secrets. It is locked for as long as a process is waiting for its VM. */
#pragma once

#include "terraform/providers/front/front-request.h"

typedef struct NewVmRecord NewVmRecord;

/* Belongs to the request. Neither value has the additions. No file is touched yet. */
NewVmRecord *new_vm_record_new(FrontRequest *request, const TfValue *config,
                               const TfValue *planned);

/* Looks for a VM that an earlier create has left. If the upstream provider still finds it, or
 * fails to look, this sets *reply and *state as if that provider had answered the create. */
bool new_vm_record_recover(NewVmRecord *record, const Pb__ChangeRequest *create,
                           Pb__ApplyReply **reply, TfValue **state, GError **error);
void new_vm_record_write(NewVmRecord *record, const Pb__ApplyReply *reply, const TfValue *state);
/* For when the reply is about to go to Terraform. */
void new_vm_record_remove(NewVmRecord *record);

/* Removes any record of a VM that has reached a state in another way, such as an import. */
void new_vm_record_forget(FrontRequest *request, const TfValue *state);
