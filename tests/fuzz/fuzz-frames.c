/* Fuzzes the reading of Ethernet frames, and the snoop table that they build up. In the input, each
 * frame follows one byte with the seconds that have passed, and two bytes with its size. */
#include "fuzz.h"
#include "wire/bytes.h"
#include "wire/question.h"
#include "wire/snoop-table.h"

static const Mac guest = { { 0x52, 0x54, 0x00, 0x2e, 0x06, 0x6f } };

static void check_table(const SnoopTable *table, int64_t now)
{
    g_assert_cmpuint(table->count, <=, MAX_SNOOP_ENTRIES);
    g_assert_cmpint(snoop_table_next_due(table), >, now);

    for (unsigned i = 0; i < table->count; i++) {
        assert_sound_address(&table->entries[i].address);
        for (unsigned j = 0; j < i; j++)
            g_assert_false(address_equal(&table->entries[i].address, &table->entries[j].address));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes input = { data, size };
    SnoopTable table = { 0 };
    int64_t now = 1;
    bool guest_has_spoken = false;
    uint8_t head[3];
    Bytes frame;

    while (bytes_read(&input, head, sizeof head) &&
           bytes_take(&input, MIN((size_t)(head[1] << 8 | head[2]), input.size), &frame)) {
        /* The frame is copied, so that ASan sees a read past its end. */
        g_autofree void *copy = g_memdup2(frame.data, frame.size);
        FrameEvent event;
        Answer answer;

        if (answer_read(copy, frame.size, &answer))
            assert_sound_address(&answer.address);

        now += (int64_t)head[0] * G_USEC_PER_SEC;
        snoop_table_advance(&table, now);
        if (frame_read(copy, frame.size, &guest, FROM_GUEST, &event)) {
            guest_has_spoken = true;
            snoop_table_apply(&table, &event, now);
        } else if (frame_read(copy, frame.size, &guest, TO_GUEST, &event)) {
            snoop_table_apply(&table, &event, now);
        }

        /* Frames from other machines alone must never give the guest an address. */
        g_assert_true(guest_has_spoken || table.count == 0);
        check_table(&table, now);
    }
    return 0;
}
