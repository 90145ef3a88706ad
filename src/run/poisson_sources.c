#include "run/poisson_sources.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/vectorised.h"
#include "network/attribute.h"
#include "run/direct.h"

/* A source is steady from this many spikes per neuron and step. Below it, finding the neurons that spiked is
 * quicker than multiplying by all counts. */
#define STEADY_MEAN 0.05
/* Counts with a smaller chance than this, beside the likeliest, are left out: 32 bits could not draw them. */
#define NEGLIGIBLE_CHANCE 0x1p-34

enum { MOST_COUNT = 2 * MAX_POISSON_MEAN };

typedef struct count_chances {
    uint32_t least, most;
    double of[MOST_COUNT], sum; /* in proportion */
} count_chances;

/* From the likeliest count outwards, by arithmetic alone: so every machine finds the same. */
static void find_chances(double mean, count_chances *found)
{
    uint32_t low = (uint32_t)mean, high = low;
    double *of = found->of;
    found->sum = of[low] = 1;
    for (; low > 0 && (of[low - 1] = of[low] * low / mean) >= NEGLIGIBLE_CHANCE; low--)
        found->sum += of[low - 1];
    for (; (of[high + 1] = of[high] * mean / (high + 1)) >= NEGLIGIBLE_CHANCE; high++)
        found->sum += of[high + 1];
    found->least = low;
    found->most = high;
}

static void fill_column(uint32_t *column, uint32_t limit_count, const count_chances *chances)
{
    column[0] = chances->least;
    double share = 0;
    for (uint32_t k = 0, count = chances->least; k < limit_count; k++, count++) {
        share = count < chances->most ? share + chances->of[count] / chances->sum : 1;
        column[(size_t)(k + 1) * LANES] = (uint32_t)MIN(share * 0x1p32, UINT32_MAX);
    }
}

static bool make_source(machine *chip, poisson_source *own, spk_values rates, double step_ms)
{
    sources *all = chip->sources;
    count_chances chances;
    uint32_t most = 0, columns = rates.count > 1 ? own->size : LANES;
    double sum = 0;
    for (uint32_t n = 0; n < rates.count; n++) {
        double mean = poisson_mean(rates.values[n], step_ms);
        find_chances(mean, &chances);
        own->limit_count = MAX(own->limit_count, chances.most - chances.least);
        most = MAX(most, chances.most);
        sum += mean;
        /* A total strays little from its mean, so half the room is plenty. */
        all->most_steps = (uint32_t)MIN(all->most_steps, mean > 0 ? INT32_MAX / mean : UINT32_MAX);
    }
    own->steady = sum / rates.count >= STEADY_MEAN;
    all->most_occasional += own->steady ? 0 : (size_t)own->size * most;
    size_t block = (size_t)(own->limit_count + 1) * LANES;
    own->table_stride = rates.count > 1 ? block : 0;
    own->table = machine_alloc(chip, divide_up(columns, LANES) * block, sizeof *own->table);
    for (uint32_t n = 0; own->table && n < columns; n++) {
        find_chances(poisson_mean(value_of_neuron(rates, n), step_ms), &chances);
        fill_column(own->table + n / LANES * block + n % LANES, own->limit_count, &chances);
    }
    return own->table;
}

bool sources_load(machine *chip, const spk_image *image, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    size_t count = 0;
    for (uint32_t p = 0; p < summary->populations; p++)
        count += spk_image_population(image, p)->attributes[SPK_POISSON_HZ].count > 0;
    if (!count)
        return true;
    chip->drawn = POOL_NEW(&chip->memory, uint32_t, chip->roster.neuron_count);
    chip->drawn_counts = POOL_NEW(&chip->memory, uint32_t, chip->roster.neuron_count);
    sources *all = chip->sources = POOL_NEW(&chip->memory, sources, 1);
    if (all)
        *all =
            (sources){.populations = POOL_NEW(&chip->memory, poisson_source, count),
                      .of_population = POOL_NEW(&chip->memory, const poisson_source *, summary->populations),
                      .seed = summary->seed,
                      .most_steps = UINT32_MAX};
    for (uint32_t p = 0; all && !chip->memory.failed && p < summary->populations; p++) {
        spk_values rates = spk_image_population(image, p)->attributes[SPK_POISSON_HZ];
        const roster_entry *entry = &chip->roster.populations[p];
        if (!rates.count)
            continue;
        all->populations[all->count] =
            (poisson_source){.population = p, .first = entry->first, .size = entry->size};
        all->of_population[p] = &all->populations[all->count];
        make_source(chip, &all->populations[all->count++], rates, summary->step_ms);
    }
    return !chip->memory.failed || fail_memory(err);
}

/* A counter-based generator: random bits as a function of a neuron and a step's key, so that neurons are
 * drawn side by side. The constants are those of MurmurHash3's finaliser. */
static inline uint32_t random_bits(uint32_t neuron, uint64_t key)
{
    uint32_t bits = neuron * 0x9e3779b9U + (uint32_t)key;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU + (uint32_t)(key >> 32);
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

VECTORISED static void draw_counts(const poisson_source *own, uint64_t key, uint32_t *restrict counts)
{
    const uint32_t *table = own->table;
    for (uint32_t first = 0; first < own->size; first += LANES, table += own->table_stride) {
        uint32_t bits[LANES], drawn[LANES];
        for (uint32_t i = 0; i < LANES; i++) {
            bits[i] = random_bits(first + i, key);
            drawn[i] = table[i];
        }
        for (const uint32_t *limits = table + LANES; limits <= table + (size_t)own->limit_count * LANES;
             limits += LANES)
#pragma omp simd
            for (uint32_t i = 0; i < LANES; i++)
                drawn[i] += bits[i] > limits[i];
        if (own->size - first >= LANES)
            memcpy(counts + first, drawn, sizeof drawn);
        else
            memcpy(counts + first, drawn, (own->size - first) * sizeof *drawn);
    }
}

void sources_draw(const machine *chip)
{
    const sources *all = chip->sources;
    for (const poisson_source *own = all->populations; own < all->populations + all->count; own++)
        draw_counts(own, hash_mix(hash_mix(hash_mix(1, all->seed), own->population), chip->step),
                    chip->drawn + own->first);
}

/* Says whether any is over 0. */
VECTORISED static bool add_counts(uint32_t *restrict totals, const uint32_t *restrict counts, uint32_t size)
{
    uint32_t any = 0;
    for (uint32_t i = 0; i < size; i++) {
        totals[i] += counts[i];
        any |= counts[i];
    }
    return any;
}

void sources_send(const machine *chip)
{
    const sources *all = chip->sources;
    sender_list *sent = &chip->direct->sent[chip->step % 2][chip->shard_count];
    sent->count = 0;
    for (const poisson_source *own = all->populations; own < all->populations + all->count; own++) {
        const uint32_t end = own->first + own->size, at_once = own->steady ? own->size : LANES;
        for (uint32_t first = own->first; first < end; first += at_once) {
            const uint32_t size = MIN(at_once, end - first);
            if (!add_counts(chip->drawn_counts + first, chip->drawn + first, size) || own->steady)
                continue;
            for (uint32_t id = first; id < first + size; id++)
                for (uint32_t k = 0; k < chip->drawn[id]; k++)
                    sent->ids[sent->count++] = id;
        }
    }
    direct_meter(chip, sent, 0);
}
