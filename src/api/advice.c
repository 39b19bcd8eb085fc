/* The calls with which a front end words advice in its own way. */
#include "core/advice.h"
#include "engine/vm-result.h"

#define SAME_VALUE(name) G_STATIC_ASSERT((int)GUESTIP_ADVICE_##name == (int)ADVICE_##name)
SAME_VALUE(TAKE_ANY_IPV4);
SAME_VALUE(TAKE_IPV6_AT_ONCE);
SAME_VALUE(ACCEPT_IPV6);
SAME_VALUE(ACCEPT_LINK_LOCAL);
SAME_VALUE(SELECT_INTERFACE);
SAME_VALUE(SELECT_INTERFACE_AT_ONCE);
SAME_VALUE(SELECT_LATER_NIC);
SAME_VALUE(SELECT_NAT_NIC);
SAME_VALUE(SELECT_OTHER_NIC);
SAME_VALUE(SELECT_EXISTING_INDEX);
SAME_VALUE(SELECT_BY_INDEX_OR_MAC);
SAME_VALUE(SELECT_MAC_INSTEAD);
SAME_VALUE(LINK_UP_OR_SELECT_IT);
SAME_VALUE(LINK_UP_OR_SELECT_OTHER);
SAME_VALUE(AGENT_OR_PORT_PROVES);
SAME_VALUE(AGENT_OR_PORT_TELLS_AGE);
SAME_VALUE(PORT_OR_SETTLE_INSTEAD);
SAME_VALUE(ADD_ROUTE);
SAME_VALUE(DROP_ROUTABLE);
SAME_VALUE(ALLOW_AGENT);
SAME_VALUE(ALLOW_AGENT_FOR_ROUTES);
SAME_VALUE(ADD_CLOUD_INIT_DISK);
SAME_VALUE(DROP_CLOUD_INIT);
SAME_VALUE(DROP_TAGS);
SAME_VALUE(REBOOT);
SAME_VALUE(MORE_TIME_TO_REBOOT);
SAME_VALUE(MORE_TIME_TO_SETTLE);
SAME_VALUE(MORE_TIME_FOR_AGENTS);
SAME_VALUE(AWAIT_START);
SAME_VALUE(AWAIT_NEW_VM);
SAME_VALUE(AWAIT_MORE_VMS);
SAME_VALUE(AWAIT_SOCKET);
SAME_VALUE(CHECK_FINGERPRINT);
SAME_VALUE(SET_FINGERPRINT);
SAME_VALUE(SET_CA_FILE);
G_STATIC_ASSERT(ADVICE_SET_CA_FILE + 1 == N_ADVICE_KINDS);

typedef struct {
    GuestipAdviceFunc function;
    void *data;
} CallerWording;

/* GLib allocates with the system's malloc(), so g_free() and free() are interchangeable. */
static char *ask_caller(AdviceKind kind, const char *value, void *data)
{
    const CallerWording *caller = data;
    char *sentence = caller->function((GuestipAdvice)kind, value, caller->data);

    return sentence ? sentence : advice_for_command(kind, value);
}

char *guestip_result_format_message(const GuestipResult *result, GuestipAdviceFunc word_advice,
                                    void *data)
{
    if (!result->unworded_message)
        return NULL;
    return message_word(result->unworded_message, ask_caller,
                        &(CallerWording){ word_advice, data });
}

char *guestip_result_format_warning(const GuestipResult *result, size_t index,
                                    GuestipAdviceFunc word_advice, void *data)
{
    if (index >= result->unworded_warnings->len)
        return NULL;
    return message_word(result->unworded_warnings->pdata[index], ask_caller,
                        &(CallerWording){ word_advice, data });
}
