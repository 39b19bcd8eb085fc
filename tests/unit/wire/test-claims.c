/* What a run of frames adds up to. */
#include "values.h"

#include "loop/loop.h"
#include "wire/claims.h"

#define A "192.0.2.7"
#define B "192.0.2.8"
#define SIX "2001:db8::7"
#define ANY "0.0.0.0"

typedef struct {
    SightingKind kind;
    const char *address;
    int at_ms;
    uint32_t transaction;
    bool is_firmware;
} Step;

typedef struct {
    const char *path;
    const char *expected; /* in order, each with the mark of its validity */
    int at_ms;
    Step steps[6];
} ClaimsCase;

#define STEP(name, text, ...) \
    { \
        .kind = SIGHTING_##name, .address = text, __VA_ARGS__ \
    }
#define LEASE(text) STEP(REQUEST, text, ), STEP(GRANT, text, )

#define FIRMWARE_LEASE(text) STEP(REQUEST, text, .is_firmware = true), STEP(GRANT, text, )

/* The marks of the validities. One that the guest has spoken from has none. */
#define PRESUMED "+"
#define UNPROVEN "~"
#define TENTATIVE "?"
#define DUPLICATE "!"
#define FIRMWARE "f"

static const ClaimsCase claims_cases[] = {
    { "/claims/request-alone", "", 0, { STEP(REQUEST, A, ) } },
    { "/claims/grant", A PRESUMED, 0, { LEASE(A) } },
    { "/claims/grant-then-use", A, 0, { LEASE(A), STEP(USE, A, ) } },
    { "/claims/use-is-soon-old", A PRESUMED, 1000, { STEP(USE, A, ) } },
    { "/claims/use-again", A, 1500, { STEP(USE, A, ), STEP(USE, A, .at_ms = 900) } },
    { "/claims/rapid-commit", A PRESUMED, 0, { STEP(REQUEST, ANY, ), STEP(GRANT, A, ) } },
    { "/claims/grant-unasked", "", 0, { STEP(GRANT, A, ) } },
    { "/claims/grant-of-another-exchange",
      "",
      0,
      { STEP(REQUEST, A, ), STEP(GRANT, A, .transaction = 2) } },
    { "/claims/grant-of-another-address", "", 0, { STEP(REQUEST, A, ), STEP(GRANT, B, ) } },
    { "/claims/second-reply",
      A PRESUMED,
      0,
      { STEP(REQUEST, ANY, ), STEP(GRANT, A, ), STEP(GRANT, B, ) } },
    { "/claims/withdrawn", "", 0, { LEASE(A), STEP(WITHDRAWAL, A, ) } },
    { "/claims/renewal-refused", "", 0, { LEASE(A), STEP(REQUEST, A, ), STEP(REFUSAL, ANY, ) } },
    { "/claims/refusal-unasked", A PRESUMED, 0, { LEASE(A), STEP(REFUSAL, ANY, ) } },
    { "/claims/expired", "", 60000, { LEASE(A), STEP(USE, A, ) } },
    { "/claims/renewed",
      A PRESUMED,
      60000,
      { LEASE(A), STEP(REQUEST, A, .at_ms = 30000), STEP(GRANT, A, .at_ms = 30000) } },
    { "/claims/newest-first", B " " A, 0, { LEASE(A), STEP(USE, B, ), STEP(USE, A, ) } },
    { "/claims/answer-alone", B UNPROVEN, 0, { STEP(ANSWER, B, ), STEP(ANSWER, B, ) } },
    { "/claims/answer-before-a-use", A " " B UNPROVEN, 0, { STEP(ANSWER, B, ), STEP(USE, A, ) } },
    { "/claims/answer-for-the-lease", A PRESUMED, 0, { LEASE(A), STEP(ANSWER, A, ) } },
    { "/claims/answer-then-use",
      B " " A PRESUMED,
      0,
      { LEASE(A), STEP(ANSWER, B, ), STEP(USE, B, ) } },
    { "/claims/firmware", A FIRMWARE, 0, { FIRMWARE_LEASE(A), STEP(USE, A, ) } },
    { "/claims/firmware-twice", A FIRMWARE, 0, { FIRMWARE_LEASE(A), FIRMWARE_LEASE(A) } },
    { "/claims/firmware-after-a-system", A FIRMWARE, 0, { LEASE(A), FIRMWARE_LEASE(A) } },
    { "/claims/firmware-then-dhcp", A PRESUMED, 0, { FIRMWARE_LEASE(A), LEASE(A) } },
    { "/claims/firmware-then-another-lease", B PRESUMED, 0, { FIRMWARE_LEASE(A), LEASE(B) } },
    { "/claims/firmware-then-link-up",
      SIX TENTATIVE,
      0,
      { FIRMWARE_LEASE(A), STEP(PROBE, SIX, ) } },
    { "/claims/tentative", SIX TENTATIVE, 1000, { STEP(PROBE, SIX, ) } },
    { "/claims/unopposed", SIX PRESUMED, 1100, { STEP(PROBE, SIX, ) } },
    { "/claims/second-probe",
      SIX TENTATIVE,
      2000,
      { STEP(PROBE, SIX, ), STEP(PROBE, SIX, .at_ms = 1000) } },
    { "/claims/optimistic", SIX TENTATIVE, 500, { STEP(PROBE, SIX, ), STEP(USE, SIX, ) } },
    { "/claims/opposed", SIX DUPLICATE, 5000, { STEP(PROBE, SIX, ), STEP(OBJECTION, SIX, ) } },
    { "/claims/opposed-too-late",
      SIX PRESUMED,
      5000,
      { STEP(PROBE, SIX, ), STEP(OBJECTION, SIX, .at_ms = 2000) } },
    { "/claims/objection-alone", "", 5000, { STEP(OBJECTION, SIX, ) } },
};

static void apply(Claims *claims, const Step *step)
{
    const Sighting sighting = { step->kind, address_of(step->address), step->transaction, 60,
                                .is_firmware = step->is_firmware };

    claims_advance(claims, MILLISECONDS(step->at_ms));
    claims_apply(claims, &sighting, MILLISECONDS(step->at_ms));
}

static char *describe(const Claims *claims)
{
    static const char *const marks[] = {
        [VALIDITY_CURRENT] = "",          [VALIDITY_PRESUMED] = PRESUMED,
        [VALIDITY_UNPROVEN] = UNPROVEN,   [VALIDITY_TENTATIVE] = TENTATIVE,
        [VALIDITY_DUPLICATE] = DUPLICATE, [VALIDITY_FIRMWARE] = FIRMWARE,
    };
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->claims[i];
        g_string_append_printf(text, i ? " %s" : "%s", address_text(&claim->address).text);
        g_string_append(text, marks[claim->validity]);
    }
    return g_string_free(text, false);
}

static void test_claims(const void *data)
{
    const ClaimsCase *row = data;
    Claims claims = { 0 };

    for (const Step *step = row->steps; step->address; step++)
        apply(&claims, step);
    claims_advance(&claims, MILLISECONDS(row->at_ms));

    g_autofree char *found = describe(&claims);
    g_assert_cmpstr(found, ==, row->expected);
}

static void test_flood_keeps_the_lease(void)
{
    const Step lease[] = { LEASE(A) };
    Claims claims = { 0 };

    apply(&claims, &lease[0]);
    apply(&claims, &lease[1]);
    for (int i = 0; i < 250; i++) {
        g_autofree char *address = g_strdup_printf("10.0.0.%d", i);
        apply(&claims, &(Step){ .kind = i % 2 ? SIGHTING_USE : SIGHTING_ANSWER, address });
    }

    g_autofree char *found = describe(&claims);
    g_assert_cmpuint(claims.count, ==, MAX_CLAIMS);
    g_assert_nonnull(strstr(found, A));
}

/* Whatever the frames, an address is listed once, and no change goes unannounced. */
static void test_random_runs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Claims claims = { 0 };

    for (int64_t now = 0; now < SECONDS(150); now += MILLISECONDS(100)) {
        const uint8_t bytes[4] = { 10, 0, 0, g_rand_int_range(random, 0, 2 * MAX_CLAIMS) };
        const Sighting sighting = {
            .kind = g_rand_int_range(random, SIGHTING_USE, SIGHTING_OBJECTION + 1),
            .address = address_from_bytes(FAMILY_IPV4, bytes),
            .lease_time = 10,
            .is_firmware = g_rand_boolean(random),
        };
        g_autofree char *before = describe(&claims);
        bool changed = claims_apply(&claims, &sighting, now);
        changed |= claims_advance(&claims, now);
        g_autofree char *after = describe(&claims);

        g_assert_true(changed || g_str_equal(before, after));
        g_assert_cmpint(claims_next_due(&claims), >, now);
        for (unsigned i = 0; i < claims.count; i++) {
            for (unsigned j = 0; j < i; j++)
                g_assert_false(address_equal(&claims.claims[i].address, &claims.claims[j].address));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(claims_cases, test_claims);
    g_test_add_func("/claims/flood", test_flood_keeps_the_lease);
    g_test_add_func("/claims/random", test_random_runs);
    return g_test_run();
}
