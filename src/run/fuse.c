#include "run/fuse.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "run/loader.h"

enum { KNOWN = 1 << 15, RING_GROUPS = RING_CELLS / LANES };

typedef struct fuser {
    machine *chip;
    pool scratch;
    VEC(char) store;
    VEC(fused_bundle) bundles; /* first_member counts their own neurons until all are made */
    /* By hash: a place in the store, and a bundle. A collision only loses some sharing. */
    uint32_t known_places[KNOWN], known_bundles[KNOWN];
    /* One neuron's. */
    VEC(uint32_t) targets;
    VEC(int16_t) row;
    VEC(single_addition) singles;
    /* One message's blocks, by their place in the ring. All 0 between messages. */
    int16_t weights[RING_CELLS + LANES];
    bool touched[RING_GROUPS + 1];
} fuser;

/* Gives the place of these bytes in the store. Equal bytes are stored once, which keeps a kernel's weights in
 * the cache. */
static bool store_once(fuser *f, const void *bytes, size_t size, size_t alignment, uint32_t *place)
{
    *place = 0;
    if (!size)
        return true;
    uint32_t *known = &f->known_places[hash_bytes(size, bytes, size) % KNOWN];
    if (*known % alignment || *known + size > f->store.count ||
        memcmp(f->store.items + *known, bytes, size) != 0) {
        size_t gap = -f->store.count % alignment;
        if (!VEC_RESERVE(&f->scratch, &f->store, gap + size))
            return false;
        memset(f->store.items + f->store.count, 0, gap);
        *known = (uint32_t)(f->store.count + gap);
        memcpy(f->store.items + *known, bytes, size);
        f->store.count += gap + size;
    }
    *place = *known;
    return true;
}

static uint32_t ring_target(const fuser *f, const dendrites *core, uint32_t cell)
{
    size_t bytes = (size_t)((char *)core->ring - f->chip->rings) + cell * sum_size(core);
    return (uint32_t)bytes + (core->watched ? WATCHED_TARGET : 0);
}

static const int16_t NO_WEIGHTS[LANES];

static bool add_line(fuser *f, uint32_t target, const int16_t *weights)
{
    if (!VEC_RESERVE(&f->scratch, &f->row, LANES))
        return false;
    memcpy(f->row.items + f->row.count, weights, sizeof NO_WEIGHTS);
    f->row.count += LANES;
    return VEC_PUSH(&f->scratch, &f->targets, target);
}

static bool add_group(fuser *f, const dendrites *core, uint32_t group, bool even_empty)
{
    int16_t *weights = f->weights + (size_t)group * LANES;
    bool done = (!even_empty && memcmp(weights, NO_WEIGHTS, sizeof NO_WEIGHTS) == 0) ||
                add_line(f, ring_target(f, core, group * LANES), weights);
    memset(weights, 0, sizeof NO_WEIGHTS);
    f->touched[group] = false;
    return done;
}

static bool add_message(fuser *f, message sent)
{
    const dendrites *core = &f->chip->dendrites[sent.target >> BASE_BITS];
    const uint32_t base = sent.target % (1U << BASE_BITS);
    const list_head *head = (const list_head *)(core->lists + sent.list);
    const weight_block *blocks = (const weight_block *)(head + 1);
    const single_synapse *singles = (const single_synapse *)(blocks + head->blocks);
    for (const weight_block *block = blocks; block < blocks + head->blocks; block++) {
        const uint32_t cell = block->offset + base;
#pragma omp simd
        for (size_t i = 0; i < BLOCK_WIDTH; i++)
            f->weights[cell + i] = (int16_t)(f->weights[cell + i] + block->weights[i]);
        f->touched[cell / LANES] = f->touched[(cell + BLOCK_WIDTH - 1) / LANES] = true;
    }
    /* A list that fills most of its core takes all groups, so that a matrix's neurons have the same targets.
     */
    const uint32_t groups = f->chip->units[sent.target >> BASE_BITS].groups;
    uint32_t filled = 0;
    for (uint32_t group = 0; group < groups; group++)
        filled += f->touched[group];
    const uint32_t whole = 4 * filled >= 3 * groups ? groups : 0;
    memset(f->touched, true, whole);
    bool done = true;
    for (const single_synapse *single = singles; single < singles + head->singles; single++) {
        const uint32_t cell = single->offset + base;
        if (f->touched[cell / LANES] && !f->weights[cell])
            f->weights[cell] = single->weight;
        else
            done = done && VEC_PUSH(&f->scratch, &f->singles,
                                    (single_addition){ring_target(f, core, cell), single->weight});
    }
    for (uint32_t group = 0; group < whole; group++)
        done = done && add_group(f, core, group, true);
    for (const weight_block *block = blocks; block < blocks + head->blocks; block++)
        for (uint32_t cell = block->offset + base, group = cell / LANES; group * LANES < cell + BLOCK_WIDTH;
             group++)
            done = done && (!f->touched[group] || add_group(f, core, group, false));
    return done;
}

static bool narrow_row(fuser *f)
{
    if (f->targets.count % 2 && !add_line(f, f->targets.items[0], NO_WEIGHTS))
        return false;
    f->row.count /= 2;
    for (size_t first = 0; first < f->row.count; first += LANES) {
        int16_t pair[2][LANES];
        memcpy(pair, f->row.items + 2 * first, sizeof pair);
#pragma omp simd
        for (size_t i = 0; i < LANES; i++)
            f->row.items[first + i] = (int16_t)(pair[1][i] * 256 + pair[0][i] + NARROW_OFFSET);
    }
    return true;
}

static bool join_bundle(fuser *f, fused_bundle own, uint32_t *index)
{
    uint32_t *known = &f->known_bundles[hash_mix(own.targets, own.lines) % KNOWN];
    const fused_bundle *other = *known < f->bundles.count ? &f->bundles.items[*known] : NULL;
    if (!other || other->targets != own.targets || other->lines != own.lines || other->narrow != own.narrow) {
        *known = (uint32_t)f->bundles.count;
        if (!VEC_PUSH(&f->scratch, &f->bundles, own))
            return false;
    }
    fused_bundle *joined = &f->bundles.items[ *index = *known];
    joined->first_member++;
    joined->most_at_once = MIN(joined->most_at_once, own.most_at_once);
    return true;
}

static bool fuse_neuron(fuser *f, const slot_sender *neuron, const route *routes, fused_neuron *made)
{
    f->targets.count = f->row.count = f->singles.count = 0;
    for (uint32_t i = 0; i < neuron->route_count; i++)
        if (!add_message(f, message_on(&routes[neuron->first_route + i], neuron->atom)))
            return false;
    int16_t lowest = 0, highest = 1;
    for (size_t i = 0; i < f->row.count; i++) {
        lowest = MIN(lowest, f->row.items[i]);
        highest = MAX(highest, f->row.items[i]);
    }
    bool watched = false;
    for (size_t i = 0; i < f->targets.count; i++)
        watched |= f->targets.items[i] & WATCHED_TARGET;
    fused_bundle own = {.narrow = f->targets.count > 1 && lowest >= INT8_MIN && highest <= INT8_MAX,
                        .most_at_once = watched ? MAX(INT16_MAX / MAX(highest, -lowest), 1) : UINT32_MAX};
    if (own.narrow && !narrow_row(f))
        return false;
    own.lines = (uint32_t)(f->row.count / LANES);
    if (f->singles.count)
        made->first_single = f->singles.items[--f->singles.count];
    made->further_count = (uint32_t)f->singles.count;
    return store_once(f, f->row.items, f->row.count * sizeof(int16_t), CACHE_LINE, &made->row) &&
           store_once(f, f->singles.items, f->singles.count * sizeof(single_addition), sizeof(uint32_t),
                      &made->further_singles) &&
           store_once(f, f->targets.items, f->targets.count * sizeof(uint32_t), sizeof(uint32_t),
                      &own.targets) &&
           join_bundle(f, own, &made->bundle);
}

static bool fuse_units(fuser *f, fusion *made, size_t most_bytes)
{
    machine *chip = f->chip;
    for (const unit *from = chip->units; from < chip->units + chip->unit_count; from++) {
        for (size_t group = from->first_group; group < from->first_group + from->groups; group++) {
            for (uint32_t lane = 0; lane < LANES && f->store.count < most_bytes; lane++) {
                if (!fuse_neuron(f, &chip->senders[group * LANES + lane], from->routes,
                                 &made->neurons[group * LANES + lane]))
                    return false;
                made->fused[group] |= 1U << lane;
            }
        }
    }
    return true;
}

static bool keep_tables(const fuser *f, fusion *made)
{
    char *store = machine_alloc(f->chip, f->store.count, 1);
    fused_bundle *bundles = POOL_NEW(&f->chip->memory, fused_bundle, f->bundles.count);
    if (!store || !bundles)
        return false;
    if (f->store.count)
        memcpy(store, f->store.items, f->store.count);
    for (uint32_t b = 0, members = 0; b < f->bundles.count; members += f->bundles.items[b++].first_member) {
        bundles[b] = f->bundles.items[b];
        bundles[b].first_member = members;
    }
    made->store = store;
    made->bundles = bundles;
    made->bundle_count = (uint32_t)f->bundles.count;
    return true;
}

bool machine_fuse(machine *chip, size_t most_bytes, spk_error *err)
{
    if (chip->ring_bytes > UINT32_MAX)
        return true;
    pool scratch = {0};
    fusion *made = POOL_NEW(&chip->memory, fusion, 1);
    fuser *f = POOL_NEW(&scratch, fuser, 1);
    bool done = made && f;
    if (done) {
        f->chip = chip;
        made->neurons = POOL_NEW(&chip->memory, fused_neuron, (size_t)chip->group_count * LANES);
        made->fused = POOL_NEW(&chip->memory, uint32_t, chip->group_count);
        done = made->neurons && made->fused && fuse_units(f, made, most_bytes) && keep_tables(f, made);
        pool_free(&f->scratch);
    }
    pool_free(&scratch);
    chip->fusion = done ? made : NULL;
    return done ? load_fused_state(chip, err) : fail_memory(err);
}
