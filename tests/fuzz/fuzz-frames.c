/* Ethernet frames, and the claims that a run of them builds up. Before each frame stand a byte of
 * seconds that have passed, and its size in two bytes. */
#include "fuzz.h"
#include "wire/bytes.h"
#include "wire/claims.h"
#include "wire/question.h"

static const Mac guest = { { 0x52, 0x54, 0x00, 0x2e, 0x06, 0x6f } };

static void check_claims(const Claims *claims, int64_t now)
{
    g_assert_cmpuint(claims->count, <=, MAX_CLAIMS);
    g_assert_cmpint(claims_next_due(claims), >, now);

    for (unsigned i = 0; i < claims->count; i++) {
        assert_sound_address(&claims->claims[i].address);
        for (unsigned j = 0; j < i; j++)
            g_assert_false(address_equal(&claims->claims[i].address, &claims->claims[j].address));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes input = { data, size };
    Claims claims = { 0 };
    int64_t now = 1;
    bool guest_has_spoken = false;
    uint8_t head[3];
    Bytes frame;

    while (bytes_read(&input, head, sizeof head) &&
           bytes_take(&input, MIN((size_t)(head[1] << 8 | head[2]), input.size), &frame)) {
        /* A block of its own, so that ASan sees a read past the frame's end. */
        g_autofree void *copy = g_memdup2(frame.data, frame.size);
        Sighting sighting;
        Answer answer;

        if (answer_read(copy, frame.size, &answer))
            assert_sound_address(&answer.address);

        now += (int64_t)head[0] * G_USEC_PER_SEC;
        claims_advance(&claims, now);
        if (frame_read(copy, frame.size, &guest, FROM_GUEST, &sighting)) {
            guest_has_spoken = true;
            claims_apply(&claims, &sighting, now);
        } else if (frame_read(copy, frame.size, &guest, TO_GUEST, &sighting)) {
            claims_apply(&claims, &sighting, now);
        }

        /* No stranger's frame alone gives the guest an address. */
        g_assert_true(guest_has_spoken || claims.count == 0);
        check_claims(&claims, now);
    }
    return 0;
}
