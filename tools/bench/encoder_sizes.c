/* Prices the lists that images store under each classic encoder, beside the words that they take there.
 *
 * The classic encoders get every advantage: no limit on formats, and for each list its own exponent, the
 * better sign mode, and the better of stride 1 and the strides that the image uses for it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/encode.h>

enum {
    ENCODERS = SPK_ENCODER_DENSE2 + 1,
    DELAYS = SPK_MAX_DELAY + 1,
    MOST_SYNAPSES = SPK_MAX_LIST_WORDS * 64
};

/* What a list delivers, by compartment and delay, with its weights divided by their common power of 2. */
typedef struct plain_list {
    size_t count;
    int32_t compartments[MOST_SYNAPSES], weights[MOST_SYNAPSES], delays[MOST_SYNAPSES];
    uint32_t strides; /* a set */
    uint32_t delay_bits;
} plain_list;

typedef struct totals {
    double synapses, words[ENCODERS];
} totals;

static int by_target(const void *left, const void *right)
{
    const spk_synapse *a = left, *b = right;
    return (a->compartment - b->compartment) * DELAYS + a->delay - b->delay;
}

static void sum_list(const spk_list *list, plain_list *out)
{
    static spk_synapse rows[MOST_SYNAPSES];
    size_t count = 0;
    out->count = out->delay_bits = 0;
    out->strides = 1U << 1;
    for (const spk_entry *entry = list->entries; entry < list->entries + list->entry_count; entry++) {
        memcpy(rows + count, entry->synapses, entry->synapse_count * sizeof *rows);
        count += entry->synapse_count;
        out->strides |= 2U << entry->format.index_mult;
    }
    qsort(rows, count, sizeof *rows, by_target);
    int32_t sum = 0, ored = 0;
    for (size_t i = 0; i < count; i++) {
        sum += rows[i].weight;
        if (!sum || (i + 1 < count && !by_target(&rows[i], &rows[i + 1])))
            continue;
        out->compartments[out->count] = rows[i].compartment;
        out->delays[out->count] = rows[i].delay;
        out->weights[out->count++] = sum;
        while (rows[i].delay > (out->delay_bits ? (1 << out->delay_bits) - 2 : 0))
            out->delay_bits += out->delay_bits ? 1 : 3;
        ored |= sum;
        sum = 0;
    }
    for (size_t i = 0; i < out->count; i++)
        out->weights[i] /= ored & -ored;
}

/* The synapses with this remainder that are the nth to their compartment. */
static spk_list_spec pick(const plain_list *list, int stride, int remainder, size_t nth, bool shared_sign)
{
    static int32_t ids[MOST_SYNAPSES], weights[MOST_SYNAPSES], delays[MOST_SYNAPSES];
    size_t count = 0;
    for (size_t i = 0, before = 0; i < list->count; i++) {
        before = i && list->compartments[i] == list->compartments[i - 1] ? before + 1 : 0;
        ids[count] = list->compartments[i] / stride;
        weights[count] = list->weights[i] * (shared_sign ? 1 : 2);
        delays[count] = list->delays[i];
        count += before == nth && list->compartments[i] % stride == remainder;
    }
    return (spk_list_spec){.ids = {ids, SPK_INT32, 1, {count}},
                           .weights = {weights, SPK_INT32, 1, {count}},
                           .delays = {delays, SPK_INT32, 1, {count}},
                           .shared_sign = shared_sign,
                           .delay_bits = list->delay_bits};
}

/* Infinite if 8 bits cannot hold the weights. */
static double classic_bits(const plain_list *list, spk_encoder encoder, int stride, bool shared_sign)
{
    double bits = 0;
    for (int remainder = 0; remainder < stride; remainder++) {
        for (size_t nth = 0;; nth++) {
            spk_list_spec spec = pick(list, stride, remainder, nth, shared_sign);
            if (!spec.ids.shape[0])
                break;
            spk_list *part = spk_list_encode(&spec, encoder, NULL);
            if (!part)
                return INFINITY;
            bits += part->bits;
            spk_list_free(part);
        }
    }
    return bits;
}

/* A list that a classic encoder cannot hold counts at its size in the image. */
static void add_list(const spk_list *stored, totals *sums)
{
    static plain_list list;
    sum_list(stored, &list);
    sums->synapses += (double)list.count;
    sums->words[SPK_ENCODER_OPTIMAL] += stored->words;
    for (int encoder = SPK_ENCODER_SPARSE; encoder < ENCODERS; encoder++) {
        double bits = INFINITY;
        for (int stride = 1; list.strides >> stride; stride++)
            if (list.strides >> stride & 1)
                bits = fmin(bits, fmin(classic_bits(&list, encoder, stride, false),
                                       classic_bits(&list, encoder, stride, true)));
        sums->words[encoder] += isinf(bits) ? stored->words : ceil((bits + 6) / 64);
    }
}

/* A word of zeros is padding or an empty list, and counts for no encoder. */
static bool add_core(const spk_core *core, totals *sums, spk_error *err)
{
    for (uint32_t word = 0; word < core->word_count;) {
        spk_list *list = spk_core_decode_list(core, word, err);
        if (!list)
            return false;
        if (list->entry_count)
            add_list(list, sums);
        word += list->words;
        spk_list_free(list);
    }
    return true;
}

static bool add_image(const char *path, totals *sums, spk_error *err)
{
    spk_image *image = spk_image_read(path, err);
    bool done = image;
    for (uint32_t i = 0; done && i < spk_image_summary(image)->cores; i++) {
        spk_core *core = spk_image_load_core(image, i, err);
        done = core && add_core(core, sums, err);
        spk_core_free(core);
    }
    spk_image_free(image);
    return done;
}

/* Returns the optimal encoder's words as a share of the best classic one's. */
static double print_row(const char *path, const totals *sums)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    printf("| %.*s |", (int)strcspn(name, "."), name);
    double best = INFINITY;
    for (int encoder = SPK_ENCODER_SPARSE; encoder < ENCODERS; encoder++) {
        printf(" %.1f |", sums->words[encoder] * 64 / sums->synapses);
        best = fmin(best, sums->words[encoder]);
    }
    double optimal = sums->words[SPK_ENCODER_OPTIMAL];
    printf(" %.1f | %.1f%% |\n", optimal * 64 / sums->synapses, 100 * (1 - optimal / best));
    return optimal / best;
}

int main(int count, char **paths)
{
    if (count < 2) {
        (void)fprintf(stderr, "usage: %s IMAGE...\n", paths[0]);
        return 2;
    }
    printf("| network | sparse | runlength | dense1 | dense2 | optimal | fewer words "
           "|\n|---|---:|---:|---:|---:|---:|---:|\n");
    double logarithms = 0;
    for (int i = 1; i < count; i++) {
        totals sums = {0};
        spk_error err;
        if (!add_image(paths[i], &sums, &err)) {
            (void)fprintf(stderr, "%s\n", err.message);
            return EXIT_FAILURE;
        }
        logarithms += log(print_row(paths[i], &sums));
    }
    printf("| geometric mean | | | | | | %.1f%% |\n", 100 * (1 - exp(logarithms / (count - 1))));
    return EXIT_SUCCESS;
}
