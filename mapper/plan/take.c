#include "mapper/plan/take.h"

#include <math.h>

#include "mapper/plan/box_cost.h"
#include "mapper/plan/run_cost.h"

/* A cut is judged by the neurons that it takes, less these for what it adds to the two halves. */
static const double NEURONS_PER_MESSAGE = 0.05, NEURONS_PER_WORD = 0.05;
/* A new input axon also takes slots of its senders, which no estimate has seen. */
static const double NEURONS_PER_AXON = 0.5;
/* Each stride needs formats of its own, which makes all lists of a core longer by about this share. */
static const double STRIDE_CROWDING = 0.08;
/* Only for the first guess at the length of a run. */
static const double TYPICAL_SYNAPSE_BITS = 10;
/* The search for a run's length ends when it is known to one part in so many. */
enum { RUN_PRECISION = 128 };

/* What a core has left of a resource, once it has `added` more compartments in use. */
static double room(const plan *of, const core_plan *core, spk_resource resource, double added, uint32_t limit)
{
    double fill = (core->cost.use[SPK_COMPARTMENTS] + added) / limit;
    return resource_limit(resource, MIN_DELAY_BITS) * (of->share + (1 - of->share) * fill) -
           core->cost.use[resource];
}

typedef struct need {
    double ratio; /* to the room; above 1 if the cost does not fit */
    spk_resource resource;
} need;

static need room_needed(const plan *of, const core_plan *core, const cost *more, uint32_t limit)
{
    need greatest = {0, SPK_COMPARTMENTS};
    for (int resource = SPK_WORDS; resource < COSTED; resource++) {
        double left = room(of, core, resource, more->use[SPK_COMPARTMENTS], limit);
        double ratio = left > 0 && !(core->sealed >> resource & 1) ? more->use[resource] / left : INFINITY;
        if (more->use[resource] > 0 && ratio > greatest.ratio)
            greatest = (need){ratio, resource};
    }
    return greatest;
}

static bool cost_fits(const plan *of, const core_plan *core, const cost *more, const kinds *together)
{
    uint32_t limit = kinds_compartment_limit(together);
    return core->cost.use[SPK_COMPARTMENTS] + more->use[SPK_COMPARTMENTS] <= limit &&
           room_needed(of, core, more, limit).ratio <= 1;
}

bool box_fits(const plan *of, const core_plan *core, const piece *part)
{
    kinds together = core->kinds;
    cost more = part->cost;
    int strides = __builtin_popcount(core->strides | piece_strides(of, part));
    if (strides > 1 && more.use[SPK_WORDS] > 0)
        more.use[SPK_WORDS] +=
            STRIDE_CROWDING * (strides - 1) * (core->cost.use[SPK_WORDS] + more.use[SPK_WORDS]);
    return piece_kinds(of, part, &together) && cost_fits(of, core, &more, &together);
}

static piece box_slice(const plan *of, const piece *whole, int axis, uint32_t from, uint32_t thickness)
{
    piece slice = *whole;
    slice.box.origin[axis] += from;
    slice.box.size[axis] = thickness;
    price_box(of, &slice);
    return slice;
}

typedef struct box_cut {
    piece near, far;
    double merit;
} box_cut;

static void consider_cut(const plan *of, const piece *whole, int axis, uint32_t thickness, double gain,
                         box_cut *best)
{
    box_cut cut = {box_slice(of, whole, axis, 0, thickness),
                   box_slice(of, whole, axis, thickness, whole->box.size[axis] - thickness), 0};
    cost added = cut.near.cost;
    added.messages += cut.far.cost.messages - whole->cost.messages;
    for (int resource = 0; resource < COSTED; resource++)
        added.use[resource] += cut.far.cost.use[resource] - whole->cost.use[resource];
    cut.merit = gain - NEURONS_PER_MESSAGE * added.messages - NEURONS_PER_WORD * added.use[SPK_WORDS] -
                NEURONS_PER_AXON * added.use[SPK_INPUT_AXONS];
    if (cut.merit > best->merit)
        *best = cut;
}

/* The thickest slice that fits, short of the whole; 0 if there is none. */
static uint32_t thickest_slice(const plan *of, const core_plan *core, const piece *whole, int axis)
{
    const node *at = plan_node(of, whole->box.population);
    uint32_t limit = MIN(kinds_compartment_limit(&core->kinds), compartment_limit(at->delay_bits));
    uint32_t used = (uint32_t)core->cost.use[SPK_COMPARTMENTS], size = whole->box.size[axis];
    uint32_t per_slice = box_neurons(&whole->box) / size * node_compartments(at);
    uint32_t fits = 0, most = MIN(size - 1, (limit - MIN(limit, used)) / per_slice);
    for (uint32_t thickness = most; fits < most; thickness = (fits + most + 1) / 2) {
        piece slice = box_slice(of, whole, axis, 0, thickness);
        if (box_fits(of, core, &slice))
            fits = thickness;
        else
            most = thickness - 1;
    }
    return fits;
}

static bool find_box_portion(const plan *of, const core_plan *core, const piece *whole, portion *found)
{
    found->taken = *whole;
    if (box_fits(of, core, whole))
        return true;
    piece corner = *whole;
    corner.box.size[AXIS_Y] = corner.box.size[AXIS_X] = 1;
    corner = box_slice(of, &corner, AXIS_CHANNEL, 0, 1);
    if (core->first_piece != NONE && !box_fits(of, core, &corner))
        return false;

    while (box_neurons(&found->taken.box) > 1) {
        const piece *part = &found->taken;
        box_cut best = {.merit = -INFINITY};
        for (int axis = 0; axis < AXES; axis++) {
            uint32_t thickness = thickest_slice(of, core, part, axis);
            if (thickness)
                consider_cut(of, part, axis, thickness,
                             (double)box_neurons(&part->box) * thickness / part->box.size[axis], &best);
        }
        bool fits = best.merit > -INFINITY;
        for (int axis = 0; !fits && axis < AXES; axis++)
            if (part->box.size[axis] > 1)
                consider_cut(of, part, axis, 1, 0, &best);
        found->taken = best.near;
        found->rest[found->rest_count++] = best.far;
        if (fits)
            break;
    }
    return true;
}

/* The longest start of a run that kinds, compartments and slots allow. tallies[n - 1] is the cost of n. */
typedef struct run_start {
    uint32_t longest, guess, limit;
    bool short_of_slots;
    cost tallies[SPK_MAX_COMPARTMENTS];
} run_start;

static void scan_run(const plan *of, const core_plan *core, const piece *whole, run_start *start)
{
    run_tally tally = run_tally_start(of, of->shared->spaces);
    kinds together = core->kinds;
    double synapses = 0, words_left = SPK_MAX_WORDS * of->share - core->cost.use[SPK_WORDS];
    start->longest = start->guess = start->limit = 0;
    start->short_of_slots = false;
    while (start->longest < MIN(whole->count, SPK_MAX_COMPARTMENTS)) {
        neuron_ref next = of->sequence[whole->first + start->longest];
        const node *at = plan_node(of, next.population);
        run_tally_add(&tally, next);
        cost *sum = &start->tallies[start->longest];
        *sum = tally.cost;
        sum->use[SPK_OUTPUT_SLOTS] *= whole->scale.of[SPK_OUTPUT_SLOTS];
        bool forced = !start->longest && core->first_piece == NONE;
        if (!node_add_kind(at, next.neuron, &together))
            break;
        if (!cost_fits(of, core, sum, &together) && !forced) {
            start->short_of_slots = room_needed(of, core, sum, kinds_compartment_limit(&together)).ratio > 1;
            break;
        }
        start->limit = kinds_compartment_limit(&together);
        synapses += (double)node_fan_in(at, next.neuron);
        start->guess += !start->longest++ || synapses * TYPICAL_SYNAPSE_BITS <= 64 * words_left;
    }
}

/* The cost that the first `count` neurons of a run add to the core. */
static piece price_run_start(plan *of, const core_plan *core, const piece *whole, const run_start *start,
                             uint32_t count)
{
    piece run = *whole;
    run.count = count;
    run.cost = start->tallies[count - 1];
    of->memory.failed |= !price_runs(of, core, &run, of->shared->spaces, &run.cost);
    for (int resource = SPK_WORDS; resource <= SPK_INPUT_AXONS; resource++) {
        double added = run.cost.use[resource];
        FOR_EACH_PIECE (other, of, core)
            added -= other->is_run ? other->cost.use[resource] / other->scale.of[resource] : 0;
        run.cost.use[resource] =
            MAX(added, resource == SPK_WORDS && run.cost.use[resource] > 0) * run.scale.of[resource];
    }
    FOR_EACH_PIECE (other, of, core)
        run.cost.messages -= other->is_run ? other->cost.messages : 0;
    return run;
}

/* Cost grows about in step with the length, but with plateaus, so steps double while they fall short. */
static uint32_t next_length(uint32_t tried, double needed, uint32_t fits, uint32_t most, uint32_t step)
{
    double scaled = tried / MAX(needed, 1e-3);
    double next = needed <= 1 ? MAX(scaled, tried + step) : MIN(scaled, (double)tried - step);
    if (next > most)
        return step > 1 + tried / RUN_PRECISION ? (fits + most + 1) / 2 : most;
    return next >= fits + 1 ? (uint32_t)next : MAX(fits + 1, (fits + most) / 2);
}

static bool find_run_portion(plan *of, const core_plan *core, const piece *whole, portion *found)
{
    run_start start;
    scan_run(of, core, whole, &start);
    found->stopped_by = start.short_of_slots ? SPK_OUTPUT_SLOTS : SPK_COMPARTMENTS;
    uint32_t fits = 0, most = start.longest, step = 0;
    uint32_t length = core->first_piece == NONE && whole->guess ? MIN(whole->guess, most) : start.guess;
    while (most > fits + fits / RUN_PRECISION || (most == whole->count && fits < most)) {
        piece run = price_run_start(of, core, whole, &start, length);
        need needed = room_needed(of, core, &run.cost, start.limit);
        if (needed.ratio <= 1 || (length == 1 && core->first_piece == NONE)) {
            found->taken = run;
            fits = length;
        }
        if (needed.ratio > 1) {
            most = MAX(fits, length - 1);
            found->stopped_by = needed.resource;
        }
        step = step ? 2 * step : 1 + length / RUN_PRECISION;
        length = next_length(length, needed.ratio, fits, most, step);
    }
    if (fits && fits < whole->count) {
        piece *rest = &found->rest[found->rest_count++];
        *rest = *whole;
        rest->first += fits;
        rest->count -= fits;
        rest->guess = core->first_piece == NONE ? fits : whole->guess;
        for (int resource = 0; resource < COSTED; resource++)
            rest->cost.use[resource] *= (double)rest->count / whole->count;
    }
    return fits;
}

bool find_portion(plan *of, const core_plan *core, const piece *whole, portion *found)
{
    found->rest_count = 0;
    return whole->is_run ? find_run_portion(of, core, whole, found)
                         : find_box_portion(of, core, whole, found);
}
