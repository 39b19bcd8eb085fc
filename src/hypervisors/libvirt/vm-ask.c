/* Sends questions and TCP connections to one VM's guest, and passes its answers on. */
#include "hypervisors/libvirt/vm-ask.h"

static const SnoopEntry *find_snooped(const Vm *vm, const Mac *mac, const Address *address)
{
    return vm->capture ? libvirt_capture_find(vm->capture, mac, address) : NULL;
}

/* A guest with several NICs on one network and strict reverse-path filtering answers only on the
 * first of them. So every third question goes to that NIC. */
static const DomainNic *first_on_same_bridge(const DomainDef *domain, const DomainNic *nic)
{
    for (unsigned i = 0; nic->bridge && i < domain->nics->len; i++) {
        if (g_strcmp0(libvirt_domain_nic(domain, i)->bridge, nic->bridge) == 0)
            return libvirt_domain_nic(domain, i);
    }
    return nic;
}

AskedBy libvirt_vm_ask(Vm *vm, const Question *question)
{
    const DomainNic *nic = vm->domain ? libvirt_domain_find_nic(vm->domain, &question->mac) : NULL;
    const SnoopEntry *entry = find_snooped(vm, &question->mac, &question->address);

    if (!nic)
        return ASKED_NOT_AT_ALL;
    libvirt_activity_note_question(&vm->activity, question, libvirt_vm_now(vm));

    Question routed = *question;
    if (question->serial % 3 == 2 && libvirt_host_is_local(&vm->host_info)) {
        nic = first_on_same_bridge(vm->domain, nic);
        routed.mac = nic->mac;
    }
    return libvirt_asker_ask(vm->connection->asker, &routed, &vm->host_info, nic,
                             entry ? &entry->tags : &(VlanTags){ 0 });
}

void libvirt_vm_handle_answer(Vm *vm, const ReceivedAnswer *received)
{
    const DomainNic *nic = libvirt_domain_find_nic(vm->domain, &received->answer.mac);
    if (!libvirt_answer_is_from(received, nic))
        return;

    Answer answer = received->answer;
    const SnoopEntry *entry = find_snooped(vm, &answer.mac, &answer.address);
    if (entry && entry->validity == VALIDITY_FIRMWARE)
        answer.kind = ANSWER_FIRMWARE;

    if (answer.kind == ANSWER_ENTRY_TRUSTED) {
        answer.kind = libvirt_activity_judge_entry(&vm->activity, received, libvirt_vm_now(vm));
        if (libvirt_activity_request_sample(&vm->activity, libvirt_vm_now(vm)))
            libvirt_vm_notify(vm, TOPIC_BIT(TOPIC_MACHINE));
    }
    vm->listener->answered(vm->listener->data, &answer);
}

int libvirt_vm_relay(Vm *vm, const Address *address, uint16_t port, bool wants_greeting)
{
    RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    return remote ? libvirt_remote_asker_relay(remote, address, port, wants_greeting) : -1;
}

char **libvirt_vm_tunnel_command(Vm *vm, const Address *address, uint16_t port)
{
    const RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    return remote ? libvirt_remote_asker_tunnel_command(remote, address, port) : NULL;
}
