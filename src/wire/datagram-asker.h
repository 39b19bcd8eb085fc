/* Asking guests without any privilege. A UDP datagram makes this host's kernel send ARP or NDP; the
 * guest's refusal of it, and the kernel's neighbour table, are the answers. */
#pragma once

#include "loop/loop.h"
#include "wire/received-answer.h"

typedef struct DatagramAsker DatagramAsker;

/* heard is never called from inside datagram_asker_ask(). */
DatagramAsker *datagram_asker_new(Loop *loop, ReceivedAnswerFunc on_answer, void *data);
void datagram_asker_free(DatagramAsker *asker);

/* The route is the one to the question's address. */
AskedBy datagram_asker_ask(DatagramAsker *asker, const Question *question,
                           const DirectRoute *route);
