/* Maps and verifies many random networks: three in four on the chip's limits, the others of every feature.
 * One in three is mapped again, within a budget of at least the cores that it took.
 *
 *     soak FIRST_SEED COUNT [FOLDER]
 *
 * With a folder, leaves SEED.json and SEED.spk there for another checker. */
#include <stdio.h>
#include <stdlib.h>

#include <synpack/synpack.h>

#include "support/limit_network.h"
#include "support/random_network.h"

static bool keep(const spk_network *network, const spk_image *image, const char *folder, unsigned long seed,
                 spk_error *err)
{
    char network_path[4096], image_path[4096];
    snprintf(network_path, sizeof network_path, "%s/%lu.json", folder, seed);
    snprintf(image_path, sizeof image_path, "%s/%lu.spk", folder, seed);
    return spk_network_write(network, network_path, NULL, err) &&
           (!image || spk_image_write(image, image_path, err));
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fputs("usage: soak FIRST_SEED COUNT [FOLDER]\n", stderr);
        return 2;
    }
    unsigned long first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10), failed = 0;
    unsigned long cores = 0, bound = 0;
    const spk_job job = {.threads = 1};
    for (unsigned long seed = first; seed < first + count; seed++) {
        spk_network *network =
            seed % 4 ? limit_network(seed - seed / 4) : random_network(seed, 30U << seed / 4 % 8);
        spk_error err;
        spk_image *image = spk_network_map(network, NULL, &job, &err);
        if (image && seed % 3 == 0) {
            spk_map_options roomy = {.max_cores =
                                         spk_image_summary(image)->cores * (1 + seed % 7) + seed % 5};
            spk_image_free(image);
            image = spk_network_map(network, &roomy, &job, &err);
        }
        if ((argc == 4 && !keep(network, image, argv[3], seed, &err)) || !image ||
            !spk_image_verify(image, network, &job, &err)) {
            printf("seed %lu: %s\n", seed, err.message);
            failed++;
        } else if (!spk_image_summary(image)->budgeted) {
            cores += spk_image_summary(image)->cores;
            bound += spk_image_summary(image)->lower_bound;
        }
        spk_image_free(image);
        spk_network_free(network);
    }
    printf("%lu cores, against a lower bound of %lu\n%lu passed, %lu failed\n", cores, bound, count - failed,
           failed);
    return failed > 0;
}
