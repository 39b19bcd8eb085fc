/* A message for a person, in which advice is kept as data.
 *
 * Some advice names an option, which the command spells as a flag and Terraform as an argument. So
 * code that finds a problem states the cause as text, and adds the advice as a kind and a value.
 * Whoever shows the message supplies the sentences. Text is never searched or rewritten, so nothing
 * that a guest or a server says can pose as advice. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The same values as GuestipAdvice in guestip.h, which says what each means. A new kind goes at the
 * end of both. It needs a check in api/advice.c, and a sentence in core/advice.c and in
 * terraform/wait/advice.c. */
typedef enum {
    ADVICE_NONE,
    ADVICE_TAKE_ANY_IPV4,
    ADVICE_TAKE_IPV6_AT_ONCE,
    ADVICE_ACCEPT_IPV6,
    ADVICE_ACCEPT_LINK_LOCAL,
    ADVICE_SELECT_INTERFACE,
    ADVICE_SELECT_INTERFACE_AT_ONCE,
    ADVICE_SELECT_LATER_NIC,
    ADVICE_SELECT_NAT_NIC,
    ADVICE_SELECT_OTHER_NIC,
    ADVICE_SELECT_EXISTING_INDEX,
    ADVICE_SELECT_BY_INDEX_OR_MAC,
    ADVICE_SELECT_MAC_INSTEAD,
    ADVICE_LINK_UP_OR_SELECT_IT,
    ADVICE_LINK_UP_OR_SELECT_OTHER,
    ADVICE_AGENT_OR_PORT_PROVES,
    ADVICE_AGENT_OR_PORT_TELLS_AGE,
    ADVICE_PORT_OR_SETTLE_INSTEAD,
    ADVICE_ADD_ROUTE,
    ADVICE_DROP_ROUTABLE,
    ADVICE_ALLOW_AGENT,
    ADVICE_ALLOW_AGENT_FOR_ROUTES,
    ADVICE_ADD_CLOUD_INIT_DISK,
    ADVICE_DROP_CLOUD_INIT,
    ADVICE_DROP_TAGS,
    ADVICE_REBOOT,
    ADVICE_MORE_TIME_TO_REBOOT,
    ADVICE_MORE_TIME_TO_SETTLE,
    ADVICE_MORE_TIME_FOR_AGENTS,
    ADVICE_AWAIT_START,
    ADVICE_AWAIT_NEW_VM,
    ADVICE_AWAIT_MORE_VMS,
    ADVICE_AWAIT_SOCKET,
    ADVICE_CHECK_FINGERPRINT,
    ADVICE_SET_FINGERPRINT,
    ADVICE_SET_CA_FILE,
    N_ADVICE_KINDS
} AdviceKind;

typedef struct Message Message;

/* text may be NULL, for an empty message. */
Message *message_new(const char *text);
Message *message_new_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
Message *message_copy(const Message *message);
void message_free(void *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* Adds a sentence of advice, after a space unless the message is empty or ends in one. value is
 * what the sentence quotes, or NULL. ADVICE_NONE adds nothing. Returns the message. */
Message *message_advise(Message *message, AdviceKind kind, const char *value);

/* Adds text exactly as it is. */
void message_append_text(Message *message, const char *text);

/* Adds another message. Its text is made printable, and cut short after max_characters. */
void message_append_printable(Message *message, const Message *other, size_t max_characters);

/* Adds the message to a list that owns its items, or frees it if the list has an equal one. */
void message_list_add_once(GPtrArray *list, Message *message);

/* Returns a new sentence for the advice. value is printable, or NULL. */
typedef char *(*AdviceWording)(AdviceKind kind, const char *value, void *data);

/* Returns the whole message as new text. The sentences of advice are made printable. */
char *message_word(const Message *message, AdviceWording wording, void *data);

/* For an AdviceWording: returns the sentence with value in place of "{value}", and quoted in place
 * of "{quoted}". What is filled in is not searched again. */
char *message_fill_in(const char *sentence, const char *value, const char *quoted);
