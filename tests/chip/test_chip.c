/* A chip as a C program describes it, and the live cores of its board. */
#include <math.h>

#include "chip/description.h"
#include "support/random_chip.h"
#include "support/suite.h"

#define REFUSED(change, text)                                                                                \
    do {                                                                                                     \
        spk_chip chip = *spk_chip_default();                                                                 \
        spk_error err;                                                                                       \
        change;                                                                                              \
        ck_assert(!spk_chip_check(&chip, &err));                                                             \
        ck_assert_str_eq(err.message, text);                                                                 \
    } while (0)

START_TEST(what_no_file_can_say_is_refused_too)
{
    REFUSED(chip.name = NULL, "name: needs 0 to 255 bytes of UTF-8");
    REFUSED(chip.name = "\xff", "name: needs 0 to 255 bytes of UTF-8");
    REFUSED(chip.mesh_width = chip.mesh_height = 1 << 16,
            "mesh[0]: needs a whole number from 1 to 256, but is 65536");
    REFUSED(chip.compressions = 1 << 2,
            "compressions: needs a list of one or more of sparse, runlength and dense");
    REFUSED(chip.dead_core_count = 1, "dead_cores: is NULL, but dead_core_count is 1");
    REFUSED(chip.ns.spike = NAN, "ns.spike: needs a number from 0 to 1000000");
}

START_TEST(live_cores_are_counted_across_the_chips)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        pool memory = {0};
        const spk_chip drawn = random_chip(seed, &memory), *chip = chip_copy(&drawn, &memory, NULL);
        uint32_t live = 0, wrong = 0;
        for (spk_site site = {0}; site.chip < 4; site.chip++) {
            for (site.core = 0; site.core < chip_cores(chip); site.core++) {
                bool dead = false;
                for (uint32_t i = 0; i < drawn.dead_core_count; i++)
                    dead |= !compare_sites(&drawn.dead_cores[i], &site);
                spk_site next = board_live_site(chip, live);
                wrong += site_is_dead(chip, site) != dead || (!dead && compare_sites(&next, &site));
                live += !dead;
            }
            wrong += board_live_cores(chip, site.chip + 1) != live;
        }
        ck_assert_uint_eq(wrong, 0);
        pool_free(&memory);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_no_file_can_say_is_refused_too);
    tcase_add_test(tests, live_cores_are_counted_across_the_chips);
}
