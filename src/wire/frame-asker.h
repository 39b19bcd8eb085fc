/* Asks a guest whether it holds an address, with ARP or NDP frames that we build ourselves. This
 * needs CAP_NET_RAW.
 *
 * A frame that is sent on the host's end of a NIC reaches that guest and nobody else. One packet
 * socket serves every guest, because the kernel takes some 20 ms to close each. */
#pragma once

#include "loop/workers.h"
#include "wire/question.h"
#include "wire/received-answer.h"

typedef struct FrameAsker FrameAsker;

FrameAsker *frame_asker_new(Loop *loop, Workers *workers, ReceivedAnswerFunc on_answer, void *data);
void frame_asker_free(FrameAsker *asker);

/* Opens the socket unless it is open, and returns false if it cannot. Call it before each question,
 * since an idle socket is closed. */
bool frame_asker_open(FrameAsker *asker);

/* Sends the question on that device. own is this host's MAC and address on the guest's link, or
 * NULL if it has none there. */
AskedBy frame_asker_ask(FrameAsker *asker, const Question *question, int device_index,
                        const VlanTags *tags, const QuestionSender *own);
