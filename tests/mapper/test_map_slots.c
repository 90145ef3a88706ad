/* Random graphs over several chips, which output slots bind. The bounds are tight, so that each test fails
 * without the mechanism that it names. */
#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

/* Chips of 32 small cores, with so little memory that groups soon stop paying. */
static spk_map_options on_small_chips(void)
{
    static spk_chip chip;
    chip = *spk_chip_default();
    chip.mesh_width = 4;
    chip.mesh_height = 2;
    for (int resource = SPK_COMPARTMENTS; resource <= SPK_OUTPUT_SLOTS; resource++)
        chip.capacity[resource] /= resource == SPK_WORDS ? 16 : 4;
    return (spk_map_options){.chip = &chip};
}

START_TEST(sources_share_chips_with_their_targets)
{
    spk_summary summary = map_and_verify(make_random_graph(24000, 5), on_small_chips());
    ck_assert_uint_le(summary.cores, 132);
    ck_assert_uint_le(summary.off_chip_messages, 62000);
}
END_TEST

/* A part that turns out too full has to group, which adds messages. */
START_TEST(loads_follow_the_slots_as_neurons_change_chips)
{
    ck_assert_uint_le(map_and_verify(make_random_graph(20000, 8), on_small_chips()).messages, 142000);
}
END_TEST

START_TEST(groups_that_save_next_to_nothing_are_not_formed)
{
    spk_summary summary = map_and_verify(make_random_graph(32000, 14), on_small_chips());
    ck_assert_uint_le(summary.messages, 400000);
    ck_assert_uint_le(summary.cores, 745);
}
END_TEST

START_TEST(the_search_starts_near_the_cores_that_slots_need)
{
    ck_assert_uint_le(map_passes(make_random_graph(32000, 14), on_small_chips(), "count"), 19);
}
END_TEST

START_TEST(a_large_graph_is_refined_in_haste)
{
    ck_assert_uint_le(map_passes(make_random_graph(170000, 10), (spk_map_options){0}, "refine"), 120);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sources_share_chips_with_their_targets);
    tcase_add_test(tests, loads_follow_the_slots_as_neurons_change_chips);
    tcase_add_test(tests, groups_that_save_next_to_nothing_are_not_formed);
    tcase_add_test(tests, the_search_starts_near_the_cores_that_slots_need);
    tcase_add_test(tests, a_large_graph_is_refined_in_haste);
}
