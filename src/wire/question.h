/* Builds the frames that ask a guest whether it holds an address, and parses the frames that answer
 * them. This does no I/O. */
#pragma once

#include "core/proof.h"
#include "wire/frame.h"

/* The sender that a question names. The guest will remember that this address has this MAC, so the
 * pair must be true, or else the address must be one that nobody uses. */
typedef struct {
    Mac mac;
    Address address;
} QuestionSender;

/* Makes up a sender for a link on which this host has no address. It is never 0.0.0.0 or ::,
 * because a guest that is checking the address for duplicates would take that for a conflict. A
 * guest may ignore a sender to which it has no route, so IPv4 has two choices, which callers use in
 * turn. */
QuestionSender question_anonymous_sender(const Question *question, bool second_choice);

/* Builds an ARP request or a neighbour solicitation that is addressed to the NIC's MAC alone. */
GByteArray *question_frame(const Question *question, const QuestionSender *sender,
                           const VlanTags *tags);

/* Builds an IPv4 echo request with a TTL of 1, so that no router may forward it. */
GByteArray *question_echo_frame(const Question *question, const QuestionSender *sender,
                                const VlanTags *tags);

/* Parses a frame, which may be any bytes at all, and returns false unless it is an answer. The
 * answer's MAC is the frame's source. */
bool answer_read(const void *data, size_t size, Answer *answer);
