/* The frames that ask a guest for an address, and those that answer. Each is written here in hex,
 * field by field from the RFCs. */
#include "values.h"

#include "wire/filter.h"
#include "wire/question.h"

#include <sys/socket.h>
#include <unistd.h>

#define GUEST "5254002e066f"
#define HOST "fe54002e066f"
#define FROM_GUEST_TO_HOST HOST GUEST
#define SIX "20010db8000000000000000000000007"
#define LINK_LOCAL "fe80000000000000fc5400fffe2e066f"
#define ICMP(source, destination) "0800 4500001c 00000000 4001 0000" source destination
#define OUR_ECHO "4500001c 00000000 0101 0000 c0000201 c00002f0 08000000"
#define ADVERTISEMENT(size, flags) "86dd 60000000" size "3aff" SIX LINK_LOCAL "88000000" flags SIX

static GByteArray *from_hex(const char *text)
{
    GByteArray *bytes = g_byte_array_new();

    for (; *text; text++) {
        if (*text == ' ')
            continue;
        const uint8_t byte = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
        g_byte_array_append(bytes, &byte, 1);
        text++;
    }
    return bytes;
}

static void assert_frame(GByteArray *built, const char *hex)
{
    g_autoptr(GByteArray) expected = from_hex(hex);

    g_assert_cmpmem(built->data, built->len, expected->data, expected->len);
    g_byte_array_unref(built);
}

static Question question_for(const char *address)
{
    return (Question){ .mac = mac_of("52:54:00:2e:06:6f"), .address = address_of(address) };
}

static void test_ipv4_question(void)
{
    const Question question = question_for("192.0.2.7/24");
    const QuestionSender sender = question_anonymous_sender(&question, false);
    const VlanTags vlan_7 = { { 0x81, 0x00, 0x00, 0x07 }, 4 };

    assert_frame(question_frame(&question, &sender, &vlan_7),
                 GUEST HOST "81000007 0806 0001 0800 06 04 0001" HOST "a9fe00fe"
                            "000000000000 c0000207");
    assert_frame(question_echo_frame(&question, &sender, &(VlanTags){ 0 }), GUEST HOST
                 "0800 4500001c 00000000 0101 4cde a9fe00fe c0000207 0800 271a 67756970");
}

static void test_ipv6_question(void)
{
    const Question question = question_for("2001:db8::7");
    const QuestionSender sender = question_anonymous_sender(&question, false);

    assert_frame(question_frame(&question, &sender, &(VlanTags){ 0 }),
                 GUEST HOST "86dd 60000000 0020 3a ff" LINK_LOCAL "ff0200000000000000000001ff000007"
                            "8700 4673 00000000" SIX "0101" HOST);
}

/* A guest that checks for duplicates gives its address up if it hears of it from anyone else, or
 * hears a question for it that has no sender address. So the sender must be neither. */
static void test_sender_is_no_rival(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 10000; i++) {
        const uint8_t bytes[4] = { g_rand_int_range(random, 1, 127), g_rand_int(random) & 0x81, 0,
                                   g_rand_int(random) & 0x83 };
        Question question = { .address = address_from_bytes(FAMILY_IPV4, bytes) };

        question.address.prefix = g_rand_int_range(random, PREFIX_UNKNOWN, 33);
        const QuestionSender sender = question_anonymous_sender(&question, g_rand_boolean(random));
        g_assert_null(address_unusable_kind(&sender.address));
        g_assert_false(address_equal(&sender.address, &question.address));
        g_assert_false(mac_equal(&sender.mac, &question.mac));
    }

    const Question question = question_for("10.7.3.2/22");
    const QuestionSender sender = question_anonymous_sender(&question, true);
    g_assert_cmpstr(address_text(&sender.address).text, ==, "10.7.0.0");
}

typedef struct {
    const char *path;
    const char *frame;
    const char *address; /* NULL if it is no answer */
    AnswerKind kind;
} AnswerCase;

/* clang-format off */
static const AnswerCase answer_cases[] = {
    { "/answer/arp", "0806 0001 0800 06 04 0002" GUEST "c0000207" HOST "c0000201",
      "192.0.2.7", ANSWER_ARP },
    { "/answer/arp-on-a-vlan", "81000007 0806 0001 0800 06 04 0002" GUEST "c0000207" HOST "c0000201",
      "192.0.2.7", ANSWER_ARP },
    { "/answer/arp-for-another-mac", "0806 0001 0800 06 04 0002 5254002e0670 c0000207" HOST "c0000201",
      .address = NULL },
    { "/answer/echo", ICMP("c0000207", "c0000201") "00000000 67756970", "192.0.2.7", ANSWER_REPLY },
    { "/answer/forwarded-echo", ICMP("08080808", "c0000201") "00000000 12340001", .address = NULL },
    { "/answer/time-exceeded", ICMP("c0000207", "c0000201") "0b000000 00000000" OUR_ECHO "67756970",
      "192.0.2.240", ANSWER_FORWARDED },
    { "/answer/traceroute", ICMP("c0000207", "c0000201") "0b000000 00000000" OUR_ECHO "12340001",
      .address = NULL },
    { "/answer/ndp-owner", ADVERTISEMENT("0020", "60000000") "0201" GUEST, "2001:db8::7",
      ANSWER_REPLY },
    { "/answer/ndp-proxy", ADVERTISEMENT("0020", "c0000000") "0201" GUEST, "2001:db8::7",
      ANSWER_FORWARDED },
    { "/answer/ndp-to-a-unicast-probe", ADVERTISEMENT("0018", "40000000"), .address = NULL },
    { "/answer/ndp-unsolicited", ADVERTISEMENT("0020", "20000000") "0201" GUEST, .address = NULL },
};
/* clang-format on */

static bool passes_filter(const GByteArray *frame)
{
    int ends[2];
    char first = 0;

    g_assert_no_errno(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
    g_assert_true(filter_attach_for_answers(ends[1]));
    g_assert_no_errno((int)send(ends[0], frame->data, frame->len, 0));

    const bool passed = recv(ends[1], &first, 1, 0) > 0;
    close(ends[0]);
    close(ends[1]);
    return passed;
}

static void test_answer(const void *data)
{
    const AnswerCase *row = data;
    g_autofree char *hex = g_strconcat(FROM_GUEST_TO_HOST, row->frame, NULL);
    g_autoptr(GByteArray) frame = from_hex(hex);
    Answer answer;

    g_assert_cmpint(answer_read(frame->data, frame->len, &answer), ==, row->address != NULL);
    if (!row->address)
        return;
    g_assert_true(passes_filter(frame));
    g_assert_cmpint(answer.kind, ==, row->kind);
    g_assert_cmpstr(address_text(&answer.address).text, ==, row->address);
    g_assert_cmpstr(mac_text(&answer.mac).text, ==, "52:54:00:2e:06:6f");

    for (size_t size = 0; size < frame->len; size++) {
        g_autofree void *start = g_memdup2(frame->data, size);
        g_assert_false(answer_read(start, size, &answer));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/question/ipv4", test_ipv4_question);
    g_test_add_func("/question/ipv6", test_ipv6_question);
    g_test_add_func("/question/sender", test_sender_is_no_rival);
    ADD_CASES(answer_cases, test_answer);
    return g_test_run();
}
