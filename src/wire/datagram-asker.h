/* Asks a guest whether it holds an address, without needing any privilege.
 *
 * It sends an empty UDP datagram to a closed port, with a hop limit of 1. The address's owner
 * answers "port unreachable", and a guest that is only a proxy for it answers "time exceeded". If a
 * firewall drops the datagram, this host's kernel has still sent ARP or NDP for it, so the
 * neighbour table gives an answer too. */
#pragma once

#include "loop/loop.h"
#include "wire/received-answer.h"

typedef struct DatagramAsker DatagramAsker;

/* on_answer is never called from inside datagram_asker_ask(). */
DatagramAsker *datagram_asker_new(Loop *loop, ReceivedAnswerFunc on_answer, void *data);
void datagram_asker_free(DatagramAsker *asker);

/* Sends one question. route must be this host's route to the question's address. */
AskedBy datagram_asker_ask(DatagramAsker *asker, const Question *question,
                           const DirectRoute *route);
