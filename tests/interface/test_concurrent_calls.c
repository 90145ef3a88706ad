/* The library has no state of its own, so a caller's threads do not disturb each other. */
#include <pthread.h>
#include <synpack/synpack.h>

#include "support/checksum.h"
#include "support/random_network.h"
#include "support/suite.h"

enum { THREADS = 3, NETWORKS = 6, SCALE = 1500 };

typedef struct worker {
    pthread_t thread;
    spk_network *const *networks;
    size_t first;
    uint32_t checksums[NETWORKS]; /* of each image and its run; 0 for a failure */
} worker;

static uint32_t map_verify_and_run(const spk_network *network)
{
    const spk_job job = {.threads = 2};
    uint32_t checksum = 0;
    spk_sink sink = checksum_sink(&checksum);
    spk_image *image = spk_network_map(network, NULL, &job, NULL);
    spk_run *run = image ? spk_run_create(image, &job, NULL) : NULL;
    if (run)
        spk_run_set_wrapping(run, true);
    bool done = run && spk_image_verify(image, network, &job, NULL) &&
                spk_image_write_bytes(image, sink, NULL) && spk_run_set_poisson(run, 0, 0.2, 1, NULL) &&
                spk_run_advance(run, 10, &job, NULL);
    if (done) {
        size_t count;
        const spk_spike *spikes = spk_run_spikes(run, &count);
        done = spk_spikes_write(image, spikes, count, true, sink, NULL);
    }
    spk_run_free(run);
    spk_image_free(image);
    return done ? checksum : 0;
}

static void *work(void *context)
{
    worker *self = context;
    for (size_t i = 0; i < NETWORKS; i++) {
        size_t next = (self->first + i) % NETWORKS;
        self->checksums[next] = map_verify_and_run(self->networks[next]);
    }
    return NULL;
}

/* The first two threads start on the same network, and the third on another. */
START_TEST(threads_map_at_once_what_one_maps_alone)
{
    spk_network *networks[NETWORKS];
    for (size_t i = 0; i < NETWORKS; i++)
        networks[i] = random_network(i, SCALE);
    worker alone = {.networks = networks}, together[THREADS];
    work(&alone);
    for (size_t t = 0; t < THREADS; t++) {
        together[t] = (worker){.networks = networks, .first = t / 2};
        ck_assert_int_eq(pthread_create(&together[t].thread, NULL, work, &together[t]), 0);
    }
    for (size_t t = 0; t < THREADS; t++) {
        ck_assert_int_eq(pthread_join(together[t].thread, NULL), 0);
        ck_assert_mem_eq(together[t].checksums, alone.checksums, sizeof alone.checksums);
    }
    for (size_t i = 0; i < NETWORKS; i++) {
        ck_assert_uint_ne(alone.checksums[i], 0);
        spk_network_free(networks[i]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_map_at_once_what_one_maps_alone);
}
