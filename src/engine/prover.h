/* A prover asks one VM's guest to show the addresses that it may have.
 *
 * A lease, a DHCP ACK, a neighbour entry and a declared address are only candidates. The prover
 * asks for each by name, again and again, and rewrites the validities in a look by the answers. */
#pragma once

#include "engine/engine.h"
#include "engine/proof-table.h"

typedef struct Prover Prover;

/* changed is called when prover_judge() or prover_is_busy() may give something new, and never from
 * inside a prover_ function. */
Prover *prover_new(Hypervisor *hypervisor, Vm *vm, LoopFunc changed, void *data);
void prover_free(Prover *prover);

/* Takes the candidates from the latest looks as they were reported, by topic; any may be NULL.
 * is_complete is whether each source has been looked at since the round began. */
void prover_update(Prover *prover, ProverMode mode, Observation *const *reported, bool is_complete);

/* Drops every proof, for a new boot. */
void prover_forget(Prover *prover);

/* A round asks for every candidate anew. The prover is busy until each has been answered for, or
 * has had its time, so that the first answer is not taken for the best. A wait ends its rounds
 * after a second, since it will hear later answers too. */
void prover_begin_round(Prover *prover, bool keeps_looking);
bool prover_is_busy(const Prover *prover);

/* Whether some candidate has had neither an answer nor its time, even if the round has ended. */
bool prover_awaits_answers(const Prover *prover);

void prover_note_answer(Prover *prover, const Answer *answer);

/* The observation with the validities that the answers give it. A source that can ask for addresses
 * also gains those that are declared for the machine's NICs. */
Observation *prover_judge(const Prover *prover, Topic topic, Observation *reported,
                          const Observation *machine);
