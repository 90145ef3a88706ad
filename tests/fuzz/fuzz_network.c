/* Network files. Whatever is read must survive being written and read again, and if it is small, map to an
 * image that computes it, and that runs alike with and without messages. Seeds: data and tests/version1. */
#include <stdio.h>
#include <stdlib.h>

#include <synpack/map.h>
#include <synpack/read.h>

#include "fuzzer.h"
#include "network/network.h"
#include "run/run.h"
#include "support/same_network.h"
#include "support/scratch.h"

/* A few digits can ask for gigabytes of weights, which is valid and would end the fuzzer. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier): ASan's hook */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text(data, size, max_size, seed);
}

static void check_rewriting(const spk_network *network)
{
    spk_error err;
    if (!spk_network_write(network, scratch_path("plain.json"), NULL, &err))
        return;
    spk_network *again = spk_network_read(scratch_path("plain.json"), NULL, NULL, &err);
    if (again ? !same_network(network, again) : err.status != SPK_NO_MEMORY)
        abort();
    spk_network_free(again);
}

static void check_running(const spk_image *image, const spk_job *job)
{
    spk_activity found[2];
    bool ran = true;
    for (int direct = 0; ran && direct < 2; direct++) {
        spk_run *run = run_create(image, direct ? DIRECTLY : BY_MESSAGES, job, NULL);
        if (run)
            spk_run_set_wrapping(run, true);
        ran = run && spk_run_advance(run, 8, job, NULL) && spk_run_activity(run, job, &found[direct], NULL);
        spk_run_free(run);
    }
    if (ran && (found[0].spikes != found[1].spikes || found[0].wraps != found[1].wraps ||
                found[0].per_step.step_ns != found[1].per_step.step_ns))
        abort();
}

static void check_mapping(const spk_network *network, spk_encoder encoder)
{
    const spk_job job = {.threads = 1};
    spk_error err;
    spk_image *image = spk_network_map(network, &(spk_map_options){.encoder = encoder}, &job, &err);
    bool verified = image && spk_image_verify(image, network, &job, &err);
    /* A classic encoder cannot hold every weight. */
    bool refused = !image && (err.status == SPK_NO_FIT || (encoder && err.status == SPK_BAD_INPUT));
    if (!verified && !refused && err.status != SPK_NO_MEMORY) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    if (verified)
        check_running(image, &job);
    spk_image_free(image);
}

/* A few digits can also ask for seconds of drawing. */
static bool is_quick(void *context, const char *stage, uint64_t done, uint64_t total)
{
    enum { FEW_TASKS = 8 };
    (void)context, (void)done;
    return total <= FEW_TASKS || strcmp(stage, "drawing") != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { FEW_NEURONS = 3000, FEW_WEIGHTS = 20000 };
    spk_error err;
    spk_read_options options = {.quantise = size % 4 == 0};
    spk_network *network = spk_network_read(scratch_bytes("net.json", data, size), &options,
                                            &(spk_job){.threads = 1, .progress = is_quick}, &err);
    if (!network)
        return 0;
    check_rewriting(network);
    if (network->neuron_count <= FEW_NEURONS && network->weight_count <= FEW_WEIGHTS)
        check_mapping(network, size % 3 ? SPK_ENCODER_OPTIMAL : (spk_encoder)(size % 5));
    spk_network_free(network);
    return 0;
}
