#include "mapper/plan/sequence.h"

#include <stdlib.h>
#include <string.h>

/* Neurons with the same delay bits and, if one core cannot hold all kinds, the same kind. */
typedef struct neuron_class {
    uint32_t id; /* in order of appearance */
    uint32_t neurons, compartments;
    spk_profile profile;
    unsigned delay_bits;
    bool irregular;
    uint32_t confined_like; /* the first population with its region; NONE if it has none */
    uint32_t family_size;   /* compartments of its family: the classes that differ from it in profile alone */
} neuron_class;

typedef struct sorting {
    const planner *shared;
    const wiring *wires;
    pool scratch;
    bool by_kind;
    VEC(neuron_class) classes;
    intern_table known, known_confined; /* the latter of one population */
    VEC(uint32_t) class_of;             /* by neuron, with the populations in their upstream order */
} sorting;

static bool in_sequence(const node *at)
{
    return !at->tiled && !at->pop->host;
}

static bool kinds_all_fit(const wiring *wires)
{
    kinds all = {0};
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        if (in_sequence(at) && !(at->kinds_fit && kinds_merge(wires->chip, &all, &at->kinds)))
            return false;
    return true;
}

static bool is_free(const sorting *work, const node *at, uint32_t neuron)
{
    return neuron_anchor(work->shared, at->pop->first + neuron) == NOT_FIXED;
}

static bool classify(sorting *work, uint32_t index)
{
    const node *at = &work->wires->nodes[index];
    const region *confined = population_region(work->shared, index);
    uint32_t like = confined ? 0 : NONE;
    while (confined && population_region(work->shared, like) != confined)
        like++;
    intern_clear(&work->known_confined);
    if (!VEC_RESERVE(&work->scratch, &work->class_of, at->pop->size))
        return false;
    for (uint32_t neuron = 0; neuron < at->pop->size; neuron++) {
        if (!is_free(work, at, neuron))
            continue;
        neuron_class own = {.id = (uint32_t)work->classes.count,
                            .profile = work->by_kind ? neuron_profile(at->pop, neuron) : (spk_profile){0},
                            .delay_bits = node_delay_bits(at, neuron),
                            .irregular = at->irregular,
                            .confined_like = like};
        uint64_t key = (uint64_t)profile_key(own.profile) << 32 | own.profile.threshold << 4 |
                       own.delay_bits << 1 | own.irregular;
        uint32_t id =
            intern(confined ? &work->known_confined : &work->known, &work->scratch, key, own.id, NULL, NULL);
        if (id == own.id && !VEC_PUSH(&work->scratch, &work->classes, own))
            return false;
        work->classes.items[id].neurons++;
        work->classes.items[id].compartments += node_compartments(at);
        work->class_of.items[work->class_of.count++] = id;
    }
    return true;
}

/* A class that is smaller than a core is not worth clustering among kinds that it cannot all meet. */
static bool is_clustered(const sorting *work, const neuron_class *of)
{
    return of->irregular &&
           (!work->by_kind || 4 * of->compartments >= core_compartments(work->wires->chip, of->delay_bits));
}

static int by_family(const void *left, const void *right)
{
    const neuron_class *a = left, *b = right;
    int orders[] = {COMPARE(a->confined_like, b->confined_like), COMPARE(b->delay_bits, a->delay_bits),
                    COMPARE(b->irregular, a->irregular), COMPARE(a->family_size, b->family_size),
                    COMPARE(a->profile.threshold, b->profile.threshold)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(a->id, b->id);
}

static bool same_segment(const neuron_class *a, const neuron_class *b)
{
    return a->confined_like == b->confined_like && a->delay_bits == b->delay_bits &&
           a->irregular == b->irregular;
}

static bool same_family(const neuron_class *a, const neuron_class *b)
{
    return same_segment(a, b) && a->profile.threshold == b->profile.threshold;
}

static void sort_families(neuron_class *classes, size_t count)
{
    qsort(classes, count, sizeof *classes, by_family);
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t size = 0;
        for (end = first; end < count && same_family(&classes[first], &classes[end]); end++)
            size += classes[end].compartments;
        for (size_t i = first; i < end; i++)
            classes[i].family_size = size;
    }
    qsort(classes, count, sizeof *classes, by_family);
}

/* Takes families, which come by rising size, from either end, so that each core runs out of compartments and
 * thresholds at about the same time. */
static void interleave(const spk_chip *chip, const neuron_class *classes, size_t count, neuron_class *mixed)
{
    uint64_t limit = core_compartments(chip, classes->delay_bits), filled = 0, thresholds = 0;
    for (size_t low = 0, high = count; low < high;) {
        uint64_t left = chip->capacity[SPK_THRESHOLDS] - thresholds;
        bool small =
            left > 1 ? filled + classes[low].family_size + (left - 1) * classes[high - 1].family_size >= limit
                     : filled + classes[low].family_size >= limit;
        const neuron_class *head = &classes[small ? low : high - 1];
        while (low < high && same_family(head, &classes[small ? low : high - 1]))
            *mixed++ = classes[small ? low++ : --high];
        filled += head->family_size;
        if (filled >= limit) {
            filled %= limit;
            thresholds = filled > 0;
        } else if (++thresholds == chip->capacity[SPK_THRESHOLDS]) {
            filled = thresholds = 0;
        }
    }
}

static const neuron_class *order_classes(sorting *work)
{
    neuron_class *classes = work->classes.items;
    size_t count = work->classes.count;
    neuron_class *mixed = POOL_NEW(&work->scratch, neuron_class, count);
    if (!mixed || !count)
        return mixed;
    for (size_t i = 0; i < count; i++)
        classes[i].irregular = is_clustered(work, &classes[i]);
    sort_families(classes, count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && same_segment(&classes[first], &classes[end]);)
            end++;
        interleave(work->wires->chip, classes + first, end - first, mixed + first);
    }
    return mixed;
}

/* Sets next[id] to the place of each class's first neuron. */
static bool list_segments(const sorting *work, const neuron_class *classes, pool *owner, sequence *made,
                          uint32_t *next)
{
    kinds together = {0};
    for (size_t i = 0; i < work->classes.count; i++) {
        const neuron_class *at = &classes[i];
        if (!i || !same_segment(at - 1, at) ||
            (at->irregular && !kinds_add(work->wires->chip, &together, at->profile, 0))) {
            together = (kinds){0};
            kinds_add(work->wires->chip, &together, at->profile, 0);
            const region *confined =
                at->confined_like == NONE ? NULL : population_region(work->shared, at->confined_like);
            if (!VEC_PUSH(owner, &made->segments,
                          (segment){made->count, 0, at->delay_bits, at->irregular, confined}))
                return false;
        }
        next[at->id] = made->count;
        made->count += at->neurons;
        made->segments.items[made->segments.count - 1].count += at->neurons;
    }
    return true;
}

static bool arrange(sorting *work, pool *owner, sequence *made)
{
    const wiring *wires = work->wires;
    const uint32_t *end = wires->upstream + wires->node_count;
    for (const uint32_t *index = wires->upstream; index < end; index++)
        if (in_sequence(&wires->nodes[*index]) && !classify(work, *index))
            return false;
    const neuron_class *classes = order_classes(work);
    uint32_t *next = POOL_NEW(&work->scratch, uint32_t, work->classes.count);
    made->neurons = POOL_NEW(owner, neuron_ref, work->class_of.count);
    if (work->scratch.failed || !made->neurons || !list_segments(work, classes, owner, made, next))
        return false;
    size_t serial = 0;
    for (const uint32_t *index = wires->upstream; index < end && serial < work->class_of.count; index++)
        for (uint32_t neuron = 0;
             in_sequence(&wires->nodes[*index]) && neuron < wires->nodes[*index].pop->size; neuron++)
            if (is_free(work, &wires->nodes[*index], neuron))
                made->neurons[next[work->class_of.items[serial++]]++] = (neuron_ref){*index, neuron};
    return true;
}

bool sequence_build(const planner *shared, pool *owner, sequence *made)
{
    sorting work = {shared, shared->wires, .by_kind = !kinds_all_fit(shared->wires)};
    *made = (sequence){0};
    bool built = arrange(&work, owner, made);
    pool_free(&work.scratch);
    return built;
}
