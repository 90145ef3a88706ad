/* Times the optimal encoder on one thread, for a core's worth of each kind of list: together, and each alone.
 * The time includes checking the arrays, choosing the formats and handing back the entries. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <synpack/encode.h>

enum { ROUNDS = 15, MOST_LISTS = 4096, MOST_SYNAPSES = 1 << 18 };

typedef struct workload {
    const char *name;
    unsigned lists, compartments;
    double density, mean_weight; /* a mean of 0 stands for one weight throughout */
    int longest_delay;
} workload;

static const workload workloads[] = {
    {"dense, long", 256, 512, 1, 12, 0}, {"dense, short", 2312, 51, 1, 12, 0},
    {"sparse", 2048, 300, 0.1, 24, 0},   {"delayed", 4096, 211, 0.1, 0, 6},
    {"very short", 4096, 8, 0.5, 24, 0},
};

static spk_list_spec specs[MOST_LISTS];
static int16_t ids[MOST_SYNAPSES], weights[MOST_SYNAPSES], delays[MOST_SYNAPSES];

static int16_t random_weight(double mean)
{
    double magnitude = 1 + fmin(-mean * log(1 - drand48()), 254);
    return (int16_t)(mean && drand48() < 0.5 ? -magnitude : magnitude);
}

/* Returns the number of synapses. */
static size_t make_lists(const workload *kind)
{
    size_t count = 0;
    for (unsigned list = 0; list < kind->lists; list++) {
        size_t first = count;
        for (unsigned id = 0; id < kind->compartments; id++) {
            ids[count] = (int16_t)id;
            weights[count] = random_weight(kind->mean_weight);
            delays[count] = (int16_t)ceil(drand48() * kind->longest_delay);
            count += drand48() < kind->density;
        }
        specs[list] = (spk_list_spec){.ids = {ids + first, SPK_INT16, 1, {count - first}},
                                      .weights = {weights + first, SPK_INT16, 1, {count - first}}};
        if (kind->longest_delay)
            specs[list].delays = (spk_array){delays + first, SPK_INT16, 1, {count - first}};
    }
    return count;
}

/* Returns the words, or 0 on failure. */
static double encode_lists(size_t count, bool alone, spk_error *err)
{
    double words = 0;
    for (size_t call = 0; call < (alone ? count : 1); call++) {
        spk_list *lists = alone ? spk_list_encode(&specs[call], SPK_ENCODER_OPTIMAL, err)
                                : spk_lists_encode(specs, count, SPK_ENCODER_OPTIMAL, 0, err);
        if (!lists)
            return 0;
        for (size_t i = 0; i < (alone ? 1 : count); i++)
            words += lists[i].words;
        spk_list_free(lists);
    }
    return words;
}

static bool time_workload(const workload *kind, spk_error *err)
{
    double synapses = (double)make_lists(kind);
    printf("| %s | %.0f |", kind->name, synapses / kind->lists);
    for (int alone = 0; alone < 2; alone++) {
        double fastest = INFINITY, words = 0;
        for (int round = 0; round < ROUNDS; round++) {
            clock_t start = clock();
            if (!(words = encode_lists(kind->lists, alone, err)))
                return false;
            fastest = fmin(fastest, (double)(clock() - start) / CLOCKS_PER_SEC);
        }
        printf(" %.2f | %.1f |", words * 64 / synapses, synapses / fastest / 1e6);
    }
    printf("\n");
    return true;
}

int main(void)
{
    srand48(1);
    printf("| lists | synapses each | as a core: bits per synapse | million synapses a second "
           "| alone: bits per synapse | million synapses a second |\n|---|---:|---:|---:|---:|---:|\n");
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        spk_error err;
        if (!time_workload(&workloads[i], &err)) {
            (void)fprintf(stderr, "%s\n", err.message);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
