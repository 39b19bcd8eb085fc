/* Asking guests with frames of our own, which needs CAP_NET_RAW.
 *
 * A frame that is sent on the host's end of a NIC reaches that guest and nobody else. One packet
 * socket serves every guest, because the kernel takes some 20 ms to close each. */
#pragma once

#include "loop/loop.h"
#include "wire/heard.h"
#include "wire/question.h"

typedef struct FrameAsker FrameAsker;

/* Takes over the descriptor of a watch, and closes it without holding up the loop. */
typedef void (*CloseWatchFunc)(Watch *watch, void *data);

FrameAsker *frame_asker_new(Loop *loop, HeardFunc heard, CloseWatchFunc close_watch, void *data);
void frame_asker_free(FrameAsker *asker);

/* Opens the socket if need be. False if this process may not have one. */
bool frame_asker_open(FrameAsker *asker);

/* Sends the question on that device. own is this host's address on the guest's link, or NULL. */
AskedBy frame_asker_ask(FrameAsker *asker, const Question *question, int device_index,
                        const VlanTags *tags, const Sender *own);
