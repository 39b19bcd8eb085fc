/* The sentences in which the guestip command gives advice. They are also the library's default, and
 * no other file of the library names one of the command's flags. */
#pragma once

#include "util/user-message.h"

/* Returns a new sentence, such as "Leave --routable out." value may be NULL. */
char *advice_for_command(AdviceKind kind, const char *value);

/* Each returns new text, with any advice in those sentences. */
char *advice_word_message(const Message *message);
char *advice_word_error(const GError *error);
