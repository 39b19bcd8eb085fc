/* Which addresses the snoop table holds after a series of frames. */
#include "values.h"

#include "loop/loop.h"
#include "wire/snoop-table.h"

#define A "192.0.2.7"
#define B "192.0.2.8"
#define SIX "2001:db8::7"
#define ANY "0.0.0.0"

typedef struct {
    FrameEventKind kind;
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
} SnoopCase;

#define STEP(name, text, ...) \
    { \
        .kind = FRAME_##name, .address = text, __VA_ARGS__ \
    }
#define LEASE(text) STEP(DHCP_REQUEST, text, ), STEP(DHCP_ACK, text, )

#define FIRMWARE_LEASE(text) STEP(DHCP_REQUEST, text, .is_firmware = true), STEP(DHCP_ACK, text, )

/* The mark after an address in `expected` gives its validity. VALIDITY_CURRENT has no mark. */
#define PRESUMED "+"
#define UNPROVEN "~"
#define TENTATIVE "?"
#define DUPLICATE "!"
#define FIRMWARE "f"

static const SnoopCase snoop_table_cases[] = {
    { "/snoop-table/request-alone", "", 0, { STEP(DHCP_REQUEST, A, ) } },
    { "/snoop-table/grant", A PRESUMED, 0, { LEASE(A) } },
    { "/snoop-table/grant-then-use", A, 0, { LEASE(A), STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/use-is-soon-old", A PRESUMED, 1000, { STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/use-again",
      A,
      1500,
      { STEP(ADDRESS_USED, A, ), STEP(ADDRESS_USED, A, .at_ms = 900) } },
    { "/snoop-table/rapid-commit",
      A PRESUMED,
      0,
      { STEP(DHCP_REQUEST, ANY, ), STEP(DHCP_ACK, A, ) } },
    { "/snoop-table/grant-unasked", "", 0, { STEP(DHCP_ACK, A, ) } },
    { "/snoop-table/grant-of-another-exchange",
      "",
      0,
      { STEP(DHCP_REQUEST, A, ), STEP(DHCP_ACK, A, .transaction = 2) } },
    { "/snoop-table/grant-of-another-address",
      "",
      0,
      { STEP(DHCP_REQUEST, A, ), STEP(DHCP_ACK, B, ) } },
    { "/snoop-table/second-reply",
      A PRESUMED,
      0,
      { STEP(DHCP_REQUEST, ANY, ), STEP(DHCP_ACK, A, ), STEP(DHCP_ACK, B, ) } },
    { "/snoop-table/withdrawn", "", 0, { LEASE(A), STEP(DHCP_RELEASE, A, ) } },
    { "/snoop-table/renewal-refused",
      "",
      0,
      { LEASE(A), STEP(DHCP_REQUEST, A, ), STEP(DHCP_NAK, ANY, ) } },
    { "/snoop-table/refusal-unasked", A PRESUMED, 0, { LEASE(A), STEP(DHCP_NAK, ANY, ) } },
    { "/snoop-table/expired", "", 60000, { LEASE(A), STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/renewed",
      A PRESUMED,
      60000,
      { LEASE(A), STEP(DHCP_REQUEST, A, .at_ms = 30000), STEP(DHCP_ACK, A, .at_ms = 30000) } },
    { "/snoop-table/newest-first",
      B " " A,
      0,
      { LEASE(A), STEP(ADDRESS_USED, B, ), STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/answer-alone",
      B UNPROVEN,
      0,
      { STEP(ADDRESS_ANSWERED, B, ), STEP(ADDRESS_ANSWERED, B, ) } },
    { "/snoop-table/answer-before-a-use",
      A " " B UNPROVEN,
      0,
      { STEP(ADDRESS_ANSWERED, B, ), STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/answer-for-the-lease",
      A PRESUMED,
      0,
      { LEASE(A), STEP(ADDRESS_ANSWERED, A, ) } },
    { "/snoop-table/answer-then-use",
      B " " A PRESUMED,
      0,
      { LEASE(A), STEP(ADDRESS_ANSWERED, B, ), STEP(ADDRESS_USED, B, ) } },
    { "/snoop-table/firmware", A FIRMWARE, 0, { FIRMWARE_LEASE(A), STEP(ADDRESS_USED, A, ) } },
    { "/snoop-table/firmware-twice", A FIRMWARE, 0, { FIRMWARE_LEASE(A), FIRMWARE_LEASE(A) } },
    { "/snoop-table/firmware-after-a-system", A FIRMWARE, 0, { LEASE(A), FIRMWARE_LEASE(A) } },
    { "/snoop-table/firmware-then-dhcp", A PRESUMED, 0, { FIRMWARE_LEASE(A), LEASE(A) } },
    { "/snoop-table/firmware-then-another-lease", B PRESUMED, 0, { FIRMWARE_LEASE(A), LEASE(B) } },
    { "/snoop-table/firmware-then-link-up",
      SIX TENTATIVE,
      0,
      { FIRMWARE_LEASE(A), STEP(DAD_PROBE, SIX, ) } },
    { "/snoop-table/tentative", SIX TENTATIVE, 1000, { STEP(DAD_PROBE, SIX, ) } },
    { "/snoop-table/unopposed", SIX PRESUMED, 1100, { STEP(DAD_PROBE, SIX, ) } },
    { "/snoop-table/second-probe",
      SIX TENTATIVE,
      2000,
      { STEP(DAD_PROBE, SIX, ), STEP(DAD_PROBE, SIX, .at_ms = 1000) } },
    { "/snoop-table/optimistic",
      SIX TENTATIVE,
      500,
      { STEP(DAD_PROBE, SIX, ), STEP(ADDRESS_USED, SIX, ) } },
    { "/snoop-table/opposed",
      SIX DUPLICATE,
      5000,
      { STEP(DAD_PROBE, SIX, ), STEP(DAD_CONFLICT, SIX, ) } },
    { "/snoop-table/opposed-too-late",
      SIX PRESUMED,
      5000,
      { STEP(DAD_PROBE, SIX, ), STEP(DAD_CONFLICT, SIX, .at_ms = 2000) } },
    { "/snoop-table/objection-alone", "", 5000, { STEP(DAD_CONFLICT, SIX, ) } },
};

static void apply(SnoopTable *table, const Step *step)
{
    const FrameEvent event = { step->kind, address_of(step->address), step->transaction, 60,
                               .is_firmware = step->is_firmware };

    snoop_table_advance(table, MILLISECONDS(step->at_ms));
    snoop_table_apply(table, &event, MILLISECONDS(step->at_ms));
}

static char *describe(const SnoopTable *table)
{
    static const char *const marks[] = {
        [VALIDITY_CURRENT] = "",          [VALIDITY_PRESUMED] = PRESUMED,
        [VALIDITY_UNPROVEN] = UNPROVEN,   [VALIDITY_TENTATIVE] = TENTATIVE,
        [VALIDITY_DUPLICATE] = DUPLICATE, [VALIDITY_FIRMWARE] = FIRMWARE,
    };
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < table->count; i++) {
        const SnoopEntry *entry = &table->entries[i];
        g_string_append_printf(text, i ? " %s" : "%s", address_text(&entry->address).text);
        g_string_append(text, marks[entry->validity]);
    }
    return g_string_free(text, false);
}

static void test_table(const void *data)
{
    const SnoopCase *row = data;
    SnoopTable table = { 0 };

    for (const Step *step = row->steps; step->address; step++)
        apply(&table, step);
    snoop_table_advance(&table, MILLISECONDS(row->at_ms));

    g_autofree char *found = describe(&table);
    g_assert_cmpstr(found, ==, row->expected);
}

static void test_flood_keeps_the_lease(void)
{
    const Step lease[] = { LEASE(A) };
    SnoopTable table = { 0 };

    apply(&table, &lease[0]);
    apply(&table, &lease[1]);
    for (int i = 0; i < 250; i++) {
        g_autofree char *address = g_strdup_printf("10.0.0.%d", i);
        apply(&table,
              &(Step){ .kind = i % 2 ? FRAME_ADDRESS_USED : FRAME_ADDRESS_ANSWERED, address });
    }

    g_autofree char *found = describe(&table);
    g_assert_cmpuint(table.count, ==, MAX_SNOOP_ENTRIES);
    g_assert_nonnull(strstr(found, A));
}

/* Whatever the frames, an address is listed once, and no change goes unannounced. */
static void test_random_runs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SnoopTable table = { 0 };

    for (int64_t now = 0; now < SECONDS(150); now += MILLISECONDS(100)) {
        const uint8_t bytes[4] = { 10, 0, 0, g_rand_int_range(random, 0, 2 * MAX_SNOOP_ENTRIES) };
        const FrameEvent event = {
            .kind = g_rand_int_range(random, FRAME_ADDRESS_USED, FRAME_DAD_CONFLICT + 1),
            .address = address_from_bytes(FAMILY_IPV4, bytes),
            .lease_time = 10,
            .is_firmware = g_rand_boolean(random),
        };
        g_autofree char *before = describe(&table);
        bool changed = snoop_table_apply(&table, &event, now);
        changed |= snoop_table_advance(&table, now);
        g_autofree char *after = describe(&table);

        g_assert_true(changed || g_str_equal(before, after));
        g_assert_cmpint(snoop_table_next_due(&table), >, now);
        for (unsigned i = 0; i < table.count; i++) {
            for (unsigned j = 0; j < i; j++)
                g_assert_false(address_equal(&table.entries[i].address, &table.entries[j].address));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(snoop_table_cases, test_table);
    g_test_add_func("/snoop-table/flood", test_flood_keeps_the_lease);
    g_test_add_func("/snoop-table/random", test_random_runs);
    return g_test_run();
}
