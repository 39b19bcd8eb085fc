/* The frames that ask a guest for one address, and the frames that answer them. No I/O. */
#pragma once

#include "core/proof.h"
#include "wire/frame.h"

/* Who asks. The guest will remember that this address has this MAC, so it must be true, or else an
 * address that nobody uses. */
typedef struct {
    Mac mac;
    Address address;
} QuestionSender;

/* A sender for a link on which this host has no address. It is never 0.0.0.0 or ::, which a guest
 * that checks for duplicates would take for a rival. A guest may ignore a sender to which it has no
 * route, so for IPv4 there are two, and callers take turns with them. */
QuestionSender question_anonymous_sender(const Question *question, bool second_choice);

/* An ARP request or a neighbour solicitation, addressed to the NIC alone. */
GByteArray *question_frame(const Question *question, const QuestionSender *sender,
                           const VlanTags *tags);

/* An IPv4 echo request that no router may forward. */
GByteArray *question_echo_frame(const Question *question, const QuestionSender *sender,
                                const VlanTags *tags);

/* Takes any bytes. The answer is about the frame's source MAC. */
bool answer_read(const void *data, size_t size, Answer *answer);
