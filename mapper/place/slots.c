/* Annealing a cut on its true cost in slots. A core needs to keep a number of its axons on its chip, and
 * gains nothing from keeping more, which no weight on an arc can express. */
#include "mapper/place/slots.h"

#include "base/error.h"
#include "mapper/graph/cut.h"
#include "mapper/graph/rebalance.h"

/* A region's chips pull with so many times the strongest other pull. A full chip pushes with only a few
 * times. */
enum { REGION_PULL_FACTOR = 16 };

typedef struct slot_model {
    const weighted_graph *traffic;
    const region *const *regions;
    float region_pull;             /* of each chip in a core's region */
    weighted_graph sent, received; /* the weights are axons */
    float *needed, *kept;          /* per core: axons on its own chip */
    float price;                   /* the traffic that a missing slot is worth */
    key_sums *axons;               /* per chip */
} slot_model;

static float axons_to_chip(const slot_model *model, const uint32_t *chip, uint32_t core, uint32_t to)
{
    float axons = 0;
    for (size_t a = model->sent.start[core]; a < model->sent.start[core + 1]; a++)
        axons += chip[model->sent.arcs[a].to] == to ? model->sent.arcs[a].weight : 0;
    return axons;
}

static void add_slot_pulls(const partition *state, uint32_t core, key_sums *pulls)
{
    const slot_model *model = state->objective;
    const uint32_t *chip = state->part;
    sums_add_arcs(model->traffic, core, chip, pulls);
    const region *own = model->regions[core];
    for (uint32_t i = 0; own && i < own->count; i += region_on_chip(own, own->sites[i].chip).count)
        if (own->sites[i].chip < state->parts)
            sums_add(pulls, own->sites[i].chip, model->region_pull);
    if (model->needed[core] > 0) {
        sums_add_arcs(&model->sent, core, chip, model->axons);
        for (uint32_t i = 0; i < model->axons->count; i++) {
            uint32_t to = model->axons->keys[i];
            sums_add(pulls, to, model->price * MIN(model->axons->sum[to], model->needed[core]));
        }
        sums_clear(model->axons);
    }
    for (size_t a = model->received.start[core]; a < model->received.start[core + 1]; a++) {
        uint32_t sender = model->received.arcs[a].to;
        float axons = model->received.arcs[a].weight;
        float lack = model->needed[sender] - model->kept[sender] + (chip[sender] == chip[core] ? axons : 0);
        if (lack > 0)
            sums_add(pulls, chip[sender], model->price * MIN(axons, lack));
    }
}

static void note_move(const partition *state, uint32_t core, uint32_t to)
{
    const slot_model *model = state->objective;
    const uint32_t *chip = state->part;
    model->kept[core] = axons_to_chip(model, chip, core, to);
    for (size_t a = model->received.start[core]; a < model->received.start[core + 1]; a++) {
        arc in = model->received.arcs[a];
        model->kept[in.to] += in.weight * (float)((chip[in.to] == to) - (chip[in.to] == chip[core]));
    }
}

/* A move changes at most the traffic and the slots of the edges at its core, in and out. */
static float strongest_pull(const slot_model *model)
{
    float strongest = 1;
    for (uint32_t core = 0; core < model->traffic->count; core++) {
        float axons = node_degree(&model->sent, core) + node_degree(&model->received, core);
        float pull = node_degree(model->traffic, core) + model->price * axons;
        strongest = MAX(strongest, pull);
    }
    return strongest;
}

static bool build_model(pool *memory, const core_graph *cores, const partition *state, slot_model *model)
{
    uint32_t count = cores->core_count;
    model->needed = POOL_NEW(memory, float, count);
    model->kept = POOL_NEW(memory, float, count);
    model->axons = sums_create(memory, 1, state->parts);
    if (!directed_graph(memory, cores, &model->sent))
        return false;
    for (uint32_t core = 0; core < count; core++) {
        model->needed[core] = -(float)cores->spare_slots[core];
        for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++)
            model->needed[core] += model->sent.arcs[e].weight = (float)cores->edges[e].axons;
        model->kept[core] = axons_to_chip(model, state->part, core, state->part[core]);
    }
    return graph_reverse(memory, &model->sent, &model->received);
}

bool anneal_slots(const core_graph *cores, const weighted_graph *traffic, partition *state, uint64_t effort,
                  rng *random, spk_error *err)
{
    /* One high price for all. Prices that rise on the cores that stay short only chase the shortage around.
     */
    const float heat = 0.6F, axons_per_slot = 24;
    pool memory = {0};
    slot_model model = {
        .traffic = traffic, .regions = cores->regions, .price = axons_per_slot * traffic_per_axon(cores)};
    bool ok = build_model(&memory, cores, state, &model) || fail_memory(err);
    model.region_pull = ok ? REGION_PULL_FACTOR * strongest_pull(&model) : 0;
    state->objective = &model;
    state->add_pulls = add_slot_pulls;
    state->note_move = note_move;
    ok = ok && anneal_parts(traffic, state, heat, effort, random, NULL, err) &&
         rebalance(state, NULL, NULL, err);
    pool_free(&memory);
    return ok;
}
