#include "support/random_lists.h"

#include <check.h>

#include "encoders/format.h"

typedef struct list_maker {
    rng *generator;
    pool *owner;
    VEC(synapse) synapses;
} list_maker;

static int below(list_maker *m, unsigned limit)
{
    return (int)rng_below(m->generator, limit);
}

static int any_sign(list_maker *m, int magnitude)
{
    return below(m, 2) ? magnitude : -magnitude;
}

/* Each further `scale` is half as likely. */
static int tailed(list_maker *m, unsigned scale, int largest)
{
    int magnitude = __builtin_ctzll(rng_next(m->generator) | 1U << 20) * (int)scale + below(m, scale);
    return MIN(magnitude, largest);
}

static void add(list_maker *m, unsigned compartment, int weight, int delay)
{
    synapse s = {(int16_t)weight, (uint16_t)compartment, (uint8_t)delay, 0};
    if (weight && !VEC_PUSH(m->owner, &m->synapses, s))
        ck_abort_msg("out of memory");
}

static void add_strided(list_maker *m, unsigned stride)
{
    int remainders = below(m, 1U << MIN(stride, 5)) | 1 << below(m, stride);
    unsigned run = 1 + below(m, 16), period = run + below(m, 24), end = MIN(stride * period * 3, 1024);
    for (unsigned c = 0; c < end; c++)
        if (remainders >> c % stride & 1 && c / stride % period < run)
            add(m, c, any_sign(m, tailed(m, 17, 255)), 0);
}

static void add_clumped(list_maker *m)
{
    int sign = below(m, 5) ? 1 : -4;
    for (unsigned c = below(m, 600), left = 1 + below(m, 90); left-- && c < 1024;) {
        add(m, c, sign * (1 + tailed(m, below(m, 8) ? 2 : 12, 60)), 0);
        c += 1 + (below(m, 10) ? tailed(m, 3, 99) : below(m, 120));
    }
}

static void add_wild(list_maker *m)
{
    unsigned step = 1U << below(m, 8), delays = below(m, 2) ? 1 : 1 + below(m, 63), shift = below(m, 15);
    unsigned widest = 1 + below(m, 15), signs = below(m, 3);
    for (unsigned c = below(m, 1024), left = below(m, 100); left-- && c < 1024; c += below(m, step + 1)) {
        int magnitude =
            below(m, 20) ? below(m, 1U << widest) << shift & INT16_MAX : INT16_MAX - below(m, 200);
        add(m, c, signs == 2 ? any_sign(m, magnitude) : signs ? -magnitude : magnitude, below(m, delays));
    }
}

static uint32_t add_list(list_maker *m, list_kind kind, unsigned width)
{
    uint32_t stride = kind == LISTS_STRIDED || (kind == LISTS_WILD && below(m, 2)) ? 1 + below(m, 16) : 1;
    int weight = below(m, 5) ? 8 : -40;
    for (unsigned c = 0; c < width; c++) {
        if (kind == LISTS_DENSE)
            add(m, c, any_sign(m, tailed(m, 17, 255)), 0);
        else if (kind == LISTS_DENSE_EVEN)
            add(m, c, any_sign(m, 2 * tailed(m, 9, 127)), 0);
        else if (kind == LISTS_PRUNED && !below(m, 10))
            add(m, c, any_sign(m, 56 + 2 * tailed(m, 9, 99)), 0);
        else if (kind == LISTS_DELAYED && !below(m, 10))
            add(m, c, weight, 1 + below(m, 6));
    }
    if (kind == LISTS_STRIDED)
        add_strided(m, stride);
    else if (kind == LISTS_CLUMPED)
        add_clumped(m);
    else if (kind == LISTS_TINY)
        add(m, below(m, 1024), below(m, 9) - 4, 0);
    else if (kind == LISTS_WILD)
        add_wild(m);
    return stride;
}

synapse_list *random_lists(list_kind kind, size_t count, unsigned width, rng *generator, pool *owner)
{
    synapse_list *lists = POOL_NEW(owner, synapse_list, count);
    if (!lists)
        ck_abort_msg("out of memory");
    for (size_t i = 0; i < count; i++) {
        list_maker m = {.generator = generator, .owner = owner};
        uint32_t stride = add_list(&m, kind, width);
        lists[i] = (synapse_list){m.synapses.items, (uint32_t)m.synapses.count, stride, false};
    }
    return lists;
}

typedef int64_t sum_table[MOST_COMPARTMENTS][SPK_MAX_DELAY + 1];

/* Returns the change in the number of sums that are not 0. */
static int settle(int64_t *sum, int weight)
{
    bool was_zero = !*sum;
    *sum += weight;
    return was_zero - !*sum;
}

/* NULL if all is well, and then `owed` is all zeros again. */
static const char *list_fault(synapse_list list, list_decoder decoder, sum_table owed)
{
    uint64_t delays = 1;
    int unsettled = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const synapse *s = &list.synapses[i];
        unsettled += settle(&owed[s->compartment][s->delay], s->weight);
        delays |= (uint64_t)1 << s->delay;
    }
    for (decoded_entry found = {.count = 1}; found.count;) {
        decoded_synapse rows[SPK_MAX_ENTRY_SYNAPSES];
        if (!decode_entry(&decoder, &found, rows, NULL))
            return "it does not decode";
        for (const decoded_synapse *s = rows; s < rows + found.count; s++) {
            if (!list.count || s->compartment > list.synapses[list.count - 1].compartment)
                return "it names a later compartment";
            if (!(delays >> s->delay & 1))
                return "it has another delay";
            unsettled += settle(&owed[s->compartment][s->delay], -s->weight);
        }
    }
    if (unsettled)
        return "a weight differs";
    return decoder.end - decoder.position >= 64 ? "it has a spare word" : NULL;
}

void assert_packed_exactly(const spk_chip *chip, const synapse_list *lists, size_t count,
                           const packed_lists *packed)
{
    static sum_table owed;
    for (uint32_t i = 0; i < packed->format_count; i++)
        ck_assert(check_format(chip, &packed->formats[i], NULL));
    spk_core core = {.format_count = packed->format_count,
                     .formats = packed->formats,
                     .word_count = packed->start[count],
                     .memory = packed->words};
    for (size_t i = 0; i < count; i++) {
        list_decoder decoder = {&core, packed->start[i] * 64ULL, packed->start[i + 1] * 64ULL};
        const char *fault = list_fault(lists[i], decoder, owed);
        if (fault)
            ck_abort_msg("list %zu: %s", i, fault);
    }
}
