/* encode_lists, as the mapper calls it. */
#include "support/random_lists.h"
#include "support/suite.h"

static packed_lists encode(const synapse_list *lists, size_t count, spk_encoder encoder, uint32_t max_formats,
                           pool *owner)
{
    packed_lists packed;
    spk_error err;
    ck_assert_msg(encode_lists(lists, count, (encoder_choice){encoder, max_formats}, owner, &packed, &err),
                  "%s", err.message);
    ck_assert_uint_le(packed.format_count, max_formats);
    assert_packed_exactly(lists, count, &packed);
    return packed;
}

START_TEST(optimal_is_exact_under_any_format_limit)
{
    rng generator = {_i};
    for (int round = 0; round < (_i == LISTS_WILD ? 600 : 28); round++) {
        pool owner = {0};
        size_t count = rng_below(&generator, round % 3 ? 4 : 100);
        unsigned width = 1 + rng_below(&generator, round % 2 ? 1024 : 100);
        encode(random_lists(_i, count, width, &generator, &owner), count, SPK_ENCODER_OPTIMAL, 2 + round % 14,
               &owner);
        pool_free(&owner);
    }
}

START_TEST(classic_is_exact_and_no_shorter)
{
    rng generator = {_i};
    pool owner = {0};
    enum { COUNT = 60 };
    const synapse_list *lists = random_lists(_i, COUNT, 200, &generator, &owner);
    uint32_t optimal = encode(lists, COUNT, SPK_ENCODER_OPTIMAL, 15, &owner).start[COUNT];
    for (spk_encoder encoder = SPK_ENCODER_SPARSE; encoder <= SPK_ENCODER_DENSE2; encoder++) {
        ck_assert_uint_le(optimal, encode(lists, COUNT, encoder, 15, &owner).start[COUNT]);
        encode(lists, COUNT, encoder, 3, &owner);
    }
    pool_free(&owner);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, optimal_is_exact_under_any_format_limit, 0, LIST_KINDS);
    tcase_add_loop_test(tests, classic_is_exact_and_no_shorter, 0, LISTS_WILD);
}
