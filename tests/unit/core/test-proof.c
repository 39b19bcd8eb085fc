/* Whether a series of questions and answers proves that a guest holds an address. */
#include "core/proof.h"
#include "support.h"

#define SILENCE ((AnswerKind)-1)
#define LONG_AGO (-1)

/* A stretch of time in which a question is sent every 100 ms, and each gets the same answer. */
typedef struct {
    int until_ms;
    AnswerKind answer;
    int confirmed_ms;
} Phase;

typedef struct {
    const char *path;
    AddressValidity expected;
    AskedBy asked_by;
    Phase phases[3];
    bool is_overheard;
    bool nic_proxies;
} Case;

/* clang-format off */
static const Case cases[] = {
    { "/proof/silence", VALIDITY_UNPROVEN, ASKED_BY_FRAME, .phases = { { 9000, SILENCE, 0 } } },
    { "/proof/reply", VALIDITY_CURRENT, ASKED_BY_FRAME, .phases = { { 100, ANSWER_REPLY, 0 } } },
    { "/proof/firmware", VALIDITY_FIRMWARE, ASKED_BY_FRAME,
      .phases = { { 500, ANSWER_FIRMWARE, 0 } } },

    { "/proof/arp/once", VALIDITY_UNPROVEN, ASKED_BY_FRAME, .phases = { { 100, ANSWER_ARP, 0 } } },
    { "/proof/arp/twice", VALIDITY_CURRENT, ASKED_BY_FRAME, .phases = { { 200, ANSWER_ARP, 0 } } },
    { "/proof/arp/overheard-briefly", VALIDITY_UNPROVEN, ASKED_BY_FRAME,
      { { 1200, ANSWER_ARP, 0 } }, .is_overheard = true },
    { "/proof/arp/overheard-long", VALIDITY_CURRENT, ASKED_BY_FRAME,
      { { 1500, ANSWER_ARP, 0 } }, .is_overheard = true },
    { "/proof/arp/overheard-with-no-route-back", VALIDITY_UNPROVEN, ASKED_ANONYMOUSLY,
      { { 9000, ANSWER_ARP, 0 } }, .is_overheard = true },
    { "/proof/arp/from-a-proxy", VALIDITY_UNPROVEN, ASKED_BY_FRAME,
      { { 9000, ANSWER_ARP, 0 } }, .nic_proxies = true },

    { "/proof/forwarded", VALIDITY_PROXIED, ASKED_BY_FRAME,
      .phases = { { 100, ANSWER_ARP, 0 }, { 200, ANSWER_FORWARDED, 0 } } },
    { "/proof/forwarded-then-taken", VALIDITY_CURRENT, ASKED_BY_FRAME,
      { { 100, ANSWER_FORWARDED, 0 }, { 200, ANSWER_REPLY, 0 } }, .nic_proxies = true },

    { "/proof/entry/confirmed-anew", VALIDITY_CURRENT, ASKED_BY_KERNEL,
      .phases = { { 300, ANSWER_ENTRY_TRUSTED, 10 } } },
    { "/proof/entry/new-but-dated-before-the-wait", VALIDITY_CURRENT, ASKED_BY_KERNEL,
      .phases = { { 100, ANSWER_NO_ENTRY, -20 }, { 300, ANSWER_ENTRY_TRUSTED, -8 } } },
    { "/proof/entry/new-but-never-confirmed", VALIDITY_UNPROVEN, ASKED_BY_KERNEL,
      .phases = { { 100, ANSWER_NO_ENTRY, -20 }, { 3000, ANSWER_ENTRY_UNSURE, -60000 } } },
    { "/proof/entry/trusted", VALIDITY_UNPROVEN, ASKED_BY_KERNEL,
      .phases = { { 9000, ANSWER_ENTRY_TRUSTED, LONG_AGO } } },
    { "/proof/entry/of-this-boot-too-soon", VALIDITY_UNPROVEN, ASKED_BY_KERNEL,
      .phases = { { 1200, ANSWER_ENTRY_CURRENT, LONG_AGO } } },
    { "/proof/entry/of-this-boot", VALIDITY_PRESUMED, ASKED_BY_KERNEL,
      .phases = { { 1500, ANSWER_ENTRY_CURRENT, LONG_AGO } } },
    { "/proof/entry/of-a-proxy", VALIDITY_UNPROVEN, ASKED_BY_KERNEL,
      { { 9000, ANSWER_ENTRY_CURRENT, LONG_AGO } }, .nic_proxies = true },
    { "/proof/entry/keeps-a-firewalled-guest", VALIDITY_CURRENT, ASKED_BY_KERNEL,
      .phases = { { 300, ANSWER_ENTRY_TRUSTED, 10 }, { 9000, ANSWER_ENTRY_UNSURE, 10 } } },

    { "/proof/lost/not-yet", VALIDITY_CURRENT, ASKED_BY_FRAME,
      .phases = { { 100, ANSWER_REPLY, 0 }, { 900, SILENCE, 0 } } },
    { "/proof/lost/by-silence", VALIDITY_UNPROVEN, ASKED_BY_FRAME,
      .phases = { { 100, ANSWER_REPLY, 0 }, { 1200, SILENCE, 0 } } },
    { "/proof/lost/whatever-the-kernel-trusts", VALIDITY_UNPROVEN, ASKED_BY_KERNEL,
      .phases = { { 100, ANSWER_REPLY, 0 }, { 9000, ANSWER_ENTRY_CURRENT, 10 } } },
    { "/proof/lost/and-shown-again", VALIDITY_CURRENT, ASKED_BY_FRAME,
      .phases = { { 100, ANSWER_REPLY, 0 }, { 3000, SILENCE, 0 }, { 3100, ANSWER_REPLY, 0 } } },
};
/* clang-format on */

static void test_case(const void *data)
{
    const Case *row = data;
    Proof proof = proof_new(0, 0);
    int64_t now_ms = 0;

    proof.is_expected = !row->is_overheard;
    for (size_t i = 0; i < G_N_ELEMENTS(row->phases); i++) {
        const Phase *phase = &row->phases[i];
        const Answer answer = { phase->answer, .confirmed_at = phase->confirmed_ms * 1000 };

        for (; now_ms < phase->until_ms; now_ms += 100) {
            proof_note_question(&proof, row->asked_by, now_ms * 1000);
            if (phase->answer != SILENCE)
                proof_note_answer(&proof, &answer, row->nic_proxies, (now_ms + 20) * 1000);
        }
    }
    g_assert_cmpint(proof.validity, ==, row->expected);
}

/* The kernel tests a stale entry only 5 s after it is next used. */
static void test_one_look_awaits_the_kernel(void)
{
    const Answer unsure = { ANSWER_ENTRY_UNSURE, .confirmed_at = LONG_AGO };
    Proof proof = proof_new(0, 0);
    int64_t now = 0;

    for (; now < 5000000; now += 50000) {
        proof_note_question(&proof, ASKED_BY_KERNEL, now);
        proof_note_answer(&proof, &unsure, false, now);
        g_assert_false(proof_is_decided(&proof, 0, now));
    }
    g_assert_true(proof_is_decided(&proof, 0, now + 1000000));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(cases, test_case);
    g_test_add_func("/proof/awaits-the-kernel", test_one_look_awaits_the_kernel);
    return g_test_run();
}
