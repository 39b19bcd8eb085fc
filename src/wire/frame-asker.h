/* Asking guests with frames of our own, which needs CAP_NET_RAW.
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

/* Opens the socket if need be. False if this process may not have one. */
bool frame_asker_open(FrameAsker *asker);

/* Sends the question on that device. own is this host's address on the guest's link, or NULL. */
AskedBy frame_asker_ask(FrameAsker *asker, const Question *question, int device_index,
                        const VlanTags *tags, const QuestionSender *own);
