/* Maps and verifies many random networks: three in four on the chip's limits, the others of every feature.
 * One in three is mapped again, within a budget of at least the cores that it took.
 *
 *     soak [--chips] FIRST_SEED COUNT [FOLDER]
 *
 * With --chips, each network of every feature gets a random chip, and is run too. Some chips are too small
 * for theirs. With a folder, leaves SEED.json, SEED.spk and any SEED.chip.json there for another checker. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

#include "support/chip_trial.h"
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

static bool keep_chip(const spk_chip *chip, const char *folder, unsigned long seed, spk_error *err)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%lu.chip.json", folder, seed);
    spk_file *file = spk_file_create(path, err);
    return file && spk_file_finish(file, spk_chip_write(chip, spk_file_sink(file), err), err);
}

typedef struct totals {
    unsigned long failed, refused, cores, bound;
} totals;

static void count_cores(totals *sum, const spk_image *image)
{
    const spk_summary *summary = spk_image_summary(image);
    sum->cores += summary->budgeted ? 0 : summary->cores;
    sum->bound += summary->budgeted ? 0 : summary->lower_bound;
}

static void soak_on_default_chip(unsigned long seed, const char *folder, totals *sum)
{
    const spk_job job = {.threads = 1};
    spk_network *network =
        seed % 4 ? limit_network(seed - seed / 4) : random_network(seed, 30U << seed / 4 % 8);
    spk_error err;
    spk_image *image = spk_network_map(network, NULL, &job, &err);
    if (image && seed % 3 == 0) {
        spk_map_options roomy = {.max_cores = spk_image_summary(image)->cores * (1 + seed % 7) + seed % 5};
        spk_image_free(image);
        image = spk_network_map(network, &roomy, &job, &err);
    }
    if ((folder && !keep(network, image, folder, seed, &err)) || !image ||
        !spk_image_verify(image, network, &job, &err)) {
        printf("seed %lu: %s\n", seed, err.message);
        sum->failed++;
    } else {
        count_cores(sum, image);
    }
    spk_image_free(image);
    spk_network_free(network);
}

static void soak_on_random_chip(unsigned long seed, const char *folder, totals *sum)
{
    enum { MOST_NEURONS = 12000 };
    chip_trial made;
    spk_error err;
    bool passed = chip_trial_run(&made, seed, MOST_NEURONS, &err);
    if (folder &&
        !(keep(made.network, made.image, folder, seed, &err) && keep_chip(&made.chip, folder, seed, &err)))
        passed = false;
    if (passed) {
        count_cores(sum, made.image);
    } else {
        printf("seed %lu%s: %s\n", seed, err.status == SPK_NO_FIT ? " does not fit" : "", err.message);
        ++*(err.status == SPK_NO_FIT ? &sum->refused : &sum->failed);
    }
    chip_trial_free(&made);
}

int main(int argc, char **argv)
{
    const bool chips = argc > 1 && !strcmp(argv[1], "--chips");
    argv += chips;
    argc -= chips;
    if (argc < 3 || argc > 4) {
        fputs("usage: soak [--chips] FIRST_SEED COUNT [FOLDER]\n", stderr);
        return 2;
    }
    const unsigned long first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
    totals sum = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (unsigned long seed = first; seed < first + count; seed++)
        (chips ? soak_on_random_chip : soak_on_default_chip)(seed, argv[3], &sum);
    printf("%lu cores, against a lower bound of %lu\n", sum.cores, sum.bound);
    if (chips)
        printf("%lu did not fit their chip\n", sum.refused);
    printf("%lu passed, %lu failed\n", count - sum.failed - sum.refused, sum.failed);
    return sum.failed > 0;
}
