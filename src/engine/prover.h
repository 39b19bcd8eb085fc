/* Asking one VM's guest whether it holds the addresses that it may have.
 *
 * Without an agent, guestip learns of addresses from leases, DHCP frames, the neighbour table and
 * the hypervisor's settings. Any of those can be out of date, so such an address is only a
 * candidate. The prover asks the guest for each candidate again and again, and never scans for
 * others. It then corrects the validities in the observer's looks by the answers.
 *
 * core/proof.h judges the answers for one address, and proof-table.h keeps the list of
 * candidates. */
#pragma once

#include "engine/engine.h"
#include "engine/proof-table.h"

typedef struct Prover Prover;

/* changed is called when prover_judge() or prover_is_busy() may answer differently. It is never
 * called from inside a prover_ function. */
Prover *prover_new(Hypervisor *hypervisor, Vm *vm, LoopFunc changed, void *data);
void prover_free(Prover *prover);

/* Takes the candidates from the latest observations. reported is indexed by topic, and any entry
 * may be NULL. is_complete is whether each source has been looked at since the round began. */
void prover_update(Prover *prover, ProverMode mode, Observation *const *reported, bool is_complete);

/* Drops every proof, because a new boot has begun. */
void prover_forget(Prover *prover);

/* Begins a round, which asks for every candidate anew. The prover is busy until each has been
 * answered for or has timed out, so that the first answer is not taken for the best. With
 * keeps_looking, unproven candidates get only a second, since such a wait will also hear later
 * answers. */
void prover_begin_round(Prover *prover, bool keeps_looking);
bool prover_is_busy(const Prover *prover);

/* Whether some candidate has neither been answered for nor timed out, even if the round has
 * ended. */
bool prover_awaits_answers(const Prover *prover);

void prover_note_answer(Prover *prover, const Answer *answer);

/* Returns a new reference to a source's observation, with the validities that the answers give it.
 * The frames and the neighbour table also gain the addresses that are declared for the machine's
 * NICs, since those have no source of their own. */
Observation *prover_judge(const Prover *prover, Topic topic, Observation *reported,
                          const Observation *machine);
