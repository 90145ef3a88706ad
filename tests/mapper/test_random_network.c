#include "network/network.h"
#include "support/random_network.h"
#include "support/suite.h"

START_TEST(random_networks_are_valid_and_use_every_feature)
{
    unsigned types[4] = {0}, grouped = 0, dilated = 0, long_delays = 0, soft = 0, hosts = 0, loops = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        spk_network *network = random_network(seed, seed % 20 ? 1 + seed % 200 : 3000);
        for (size_t i = 0; i < network->populations.count; i++) {
            soft += network->populations.items[i].soft_reset;
            hosts += network->populations.items[i].host;
        }
        for (size_t i = 0; i < network->projections.count; i++) {
            const projection *proj = &network->projections.items[i];
            types[proj->type]++;
            grouped += proj->groups > 1;
            dilated += proj->x.dilation > 1;
            long_delays += proj->max_delay == SPK_MAX_DELAY;
            loops += proj->to <= proj->from;
        }
        spk_network_free(network);
    }
    unsigned counts[] = {types[0], types[1],    types[2], types[3], grouped,
                         dilated,  long_delays, soft,     hosts,    loops};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        ck_assert_uint_gt(counts[i], 30);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_networks_are_valid_and_use_every_feature);
}
