/* Pairs of decays are merged as Heckbert's median cut merges colours, but each box is cut at its middle,
 * which serves the largest error rather than the mean. */
#include "quantise/decays.h"

#include <math.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"

enum { CURRENT, VOLTAGE, KINDS };

static const struct decay_kind {
    const char *name;
    double absent, most;
    double offset; /* turns the value into 4096ths of the state that a step takes away */
} kinds[KINDS] = {{"current_decay", MAX_CURRENT_DECAY, MAX_CURRENT_DECAY, 1},
                  {"voltage_decay", 0, MAX_VOLTAGE_DECAY, 0}};

typedef struct decay_pair {
    double exact[KINDS], rounded[KINDS];
    uint32_t place; /* in the arrays */
} decay_pair;

typedef struct pair_cluster {
    decay_pair *pairs;
    size_t count;
    double middle[KINDS];
    int widest;   /* kind */
    double ratio; /* of its two ends; a time constant's error counts by its share */
} pair_cluster;

static pair_cluster enclose(decay_pair *pairs, size_t count)
{
    pair_cluster b = {.pairs = pairs, .count = count, .ratio = 1};
    for (int kind = 0; kind < KINDS; kind++) {
        double low = INFINITY, high = 0;
        for (size_t i = 0; i < count; i++) {
            low = MIN(low, pairs[i].rounded[kind] + 1);
            high = MAX(high, pairs[i].rounded[kind] + 1);
        }
        b.middle[kind] = sqrt(low * high) - 1;
        if (high / low > b.ratio) {
            b.ratio = high / low;
            b.widest = kind;
        }
    }
    return b;
}

/* Leaves the lower half in the box, and returns the upper one. */
static pair_cluster cut(pair_cluster *b)
{
    size_t lower = 0, count = b->count;
    for (size_t i = 0; i < count; i++) {
        if (b->pairs[i].rounded[b->widest] > b->middle[b->widest])
            continue;
        decay_pair moved = b->pairs[i];
        b->pairs[i] = b->pairs[lower];
        b->pairs[lower++] = moved;
    }
    *b = enclose(b->pairs, lower);
    return enclose(b->pairs + lower, count - lower);
}

/* Returns whether there were more than `most` different pairs. */
static bool merge_pairs(decay_pair *pairs, size_t count, uint32_t most)
{
    pair_cluster boxes[SPK_MAX_PROFILES] = {enclose(pairs, count)};
    uint32_t used = 1;
    for (;;) {
        pair_cluster *widest = boxes;
        for (pair_cluster *b = boxes; b < boxes + used; b++)
            widest = b->ratio > widest->ratio ? b : widest;
        if (widest->ratio == 1)
            return false;
        if (used == most)
            break;
        boxes[used++] = cut(widest);
    }
    for (const pair_cluster *b = boxes; b < boxes + used; b++)
        for (size_t i = 0; i < b->count; i++)
            for (int kind = 0; kind < KINDS; kind++)
                b->pairs[i].rounded[kind] = rint(b->middle[kind]);
    return true;
}

static double error_share(const decay_pair *pair, int kind)
{
    double whole = pair->exact[kind] + kinds[kind].offset;
    return whole > 0 ? fabs(pair->rounded[kind] - pair->exact[kind]) / whole : 0;
}

static const decay_pair *worst_pair(const decay_pair *pairs, size_t count, int kind)
{
    const decay_pair *worst = pairs;
    for (size_t i = 1; i < count; i++)
        worst = error_share(&pairs[i], kind) > error_share(worst, kind) ? &pairs[i] : worst;
    return worst;
}

/* One of many may well be near 0. If all are, their unit is likely to be wrong. */
static bool check_some_remain(const scale_group *group, const decay_pair *pairs, uint32_t count, int kind)
{
    double largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (pairs[i].rounded[kind] != 0)
            return true;
        largest = MAX(largest, pairs[i].exact[kind]);
    }
    return largest <= NEGLIGIBLE_ERROR || group->options->decays ||
           fail_input(group->err,
                      "%s is at most %.3g, and would become 0: it counts the 4096ths that a step takes away. "
                      "Mend its unit or a NIR file's --dt, or accept the rounding with --decays %d",
                      kinds[kind].name, largest, SPK_MAX_PROFILES);
}

static bool store(scale_group *group, spk_array *array, const decay_pair *pairs, uint32_t count, int kind)
{
    if (array->type == SPK_ABSENT)
        return true;
    if (!check_some_remain(group, pairs, count, kind))
        return false;
    const decay_pair *worst = worst_pair(pairs, count, kind);
    if (error_share(worst, kind) > NEGLIGIBLE_ERROR)
        note(group->options, "\"%s\": %s %.6g became %.0f, %s error of %.3g%%", group->spec->name,
             kinds[kind].name, worst->exact[kind], worst->rounded[kind],
             array_count(array) > 1 ? "the largest" : "an", 100 * error_share(worst, kind));
    *array = (spk_array){.rank = count > 1, .shape = {count}};
    double *values = group_replace_elements(group, array, SPK_FLOAT64);
    for (uint32_t i = 0; values && i < count; i++)
        values[pairs[i].place] = pairs[i].rounded[kind];
    return values;
}

static void offer_fewer(const scale_group *group, decay_pair *pairs, uint32_t count)
{
    uint32_t held = SPK_MAX_PROFILES >> group->spec->soft_reset;
    if (count > held && merge_pairs(pairs, count, held))
        note(group->options,
             "\"%s\": has more pairs of decays than the %u that a core holds, which can cost cores; --decays "
             "%u "
             "rounds them to so many, with errors up to %.2g%%",
             group->spec->name, held, held,
             100 * fmax(error_share(worst_pair(pairs, count, CURRENT), CURRENT),
                        error_share(worst_pair(pairs, count, VOLTAGE), VOLTAGE)));
}

bool round_decays(scale_group *group)
{
    spk_array *arrays[KINDS] = {&group->spec->current_decay, &group->spec->voltage_decay};
    uint32_t count = 1, most = group->options->decays;
    for (int kind = 0; kind < KINDS; kind++)
        if (arrays[kind]->type != SPK_ABSENT)
            count = MAX(count, (uint32_t)array_count(arrays[kind]));
    decay_pair *pairs = POOL_NEW(group->scratch, decay_pair, count);
    if (!pairs)
        return fail_memory(group->err);
    bool legal = true;
    for (uint32_t i = 0; i < count; i++) {
        pairs[i].place = i;
        for (int kind = 0; kind < KINDS; kind++) {
            pairs[i].exact[kind] =
                arrays[kind]->type == SPK_ABSENT
                    ? kinds[kind].absent
                    : neuron_value(group->outline, arrays[kind], neuron_of_value(group->outline, count, i));
            pairs[i].rounded[kind] = rint(pairs[i].exact[kind]);
            legal &= pairs[i].rounded[kind] >= 0 && pairs[i].rounded[kind] <= kinds[kind].most;
        }
    }
    if (legal && most)
        merge_pairs(pairs, count, most);
    if (!store(group, arrays[CURRENT], pairs, count, CURRENT) ||
        !store(group, arrays[VOLTAGE], pairs, count, VOLTAGE))
        return false;
    if (legal && !most)
        offer_fewer(group, pairs, count);
    return true;
}
