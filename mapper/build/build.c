#include "mapper/build/build.h"

#include "base/error.h"
#include "mapper/plan/blame.h"
#include "mapper/plan/pack.h"
#include "mapper/plan/seating.h"

enum { MAX_ROUNDS = 200 };
/* One more core, or chip, in so many is not worth planning and building again. */
enum { TOLERATED_GROWTH = 200, TOLERATED_CHIP_GROWTH = 32 };
/* A core that was over a limit is cut back this much further, and more so in each round, so that rounds end.
 */
static const double MARGIN_PER_ROUND = 0.01;
static const double LEAST_SCALE = 0.05;
/* A piece is blamed for a core that is over a limit only if this much of the use is its own. */
static const double LEADING_SHARE = 0.85;
/* A correction holds for a whole population, or for all runs, so an odd piece must not set it. That of runs
 * may rise by as much with each plan, since repairs of their slots can feed on themselves. */
static const float MOST_SCALE = 1.15F;

/* Scales the estimates of a core's pieces so that they add up to what is really used. */
static void correct(const plan *of, core_plan *core, spk_resource resource, double used)
{
    double estimate = core->cost.use[resource];
    FOR_EACH_PIECE (part, of, core) {
        if (estimate <= 0)
            break;
        part->cost.use[resource] *= used / estimate;
        part->scale.of[resource] = (float)MAX(LEAST_SCALE, part->scale.of[resource] * used / estimate);
    }
    core->cost.use[resource] = used;
}

static bool is_alone(const plan *of, const core_plan *core)
{
    const piece *part = plan_piece(of, core->first_piece);
    return part->next == NONE && (part->is_run ? part->count : box_neurons(&part->box)) == 1;
}

/* Returns whether there was anything to learn. */
static bool teach_planner(const mapping *made, const core_plan *core, spk_resource resource)
{
    const plan *of = made->of;
    bool taught = false;
    FOR_EACH_PIECE (part, of, core) {
        /* The memory of a run is off by the chance of its sample, which teaches nothing. */
        if (part->cost.use[resource] < LEADING_SHARE * core->cost.use[resource] ||
            (part->is_run && resource == SPK_WORDS))
            continue;
        correction *known =
            part->is_run ? &of->shared->run_scale : &of->shared->box_scales[part->box.population];
        float shown =
            MIN(MOST_SCALE * (part->is_run ? made->run_scale.of[resource] : 1), part->scale.of[resource]);
        taught |= shown > known->of[resource];
        known->of[resource] = MAX(known->of[resource], shown);
    }
    return taught;
}

static bool grew_much(size_t before, size_t after)
{
    size_t chips = divide_up(before, SPK_CORES_PER_CHIP);
    return after > before + before / TOLERATED_GROWTH ||
           divide_up(after, SPK_CORES_PER_CHIP) > chips + chips / TOLERATED_CHIP_GROWTH;
}

/* Sets `fits` to whether all cores do. If not, relieves those that are over a limit. */
static bool judge(mapping *made, int round, bool *fits, spk_error *err)
{
    plan *of = made->of;
    *fits = true;
    for (size_t i = 0; i < of->cores.count; i++) {
        core_plan *core = &of->cores.items[i];
        if (core_peak_load(core) <= 1)
            continue;
        if (is_alone(of, core) || round == MAX_ROUNDS)
            return blame_neuron(of, core, err);
        *fits = false;
        for (int resource = SPK_WORDS; resource < COSTED; resource++) {
            if (core_load(core, resource) <= 1)
                continue;
            correct(of, core, resource, core->cost.use[resource] * (1 + MARGIN_PER_ROUND * (round + 1)));
            made->taught |= teach_planner(made, core, resource);
        }
    }
    if (!*fits)
        pack_relieve(of);
    made->replan = made->taught && made->expected_cores && grew_much(made->expected_cores, of->cores.count);
    return !of->memory.failed || fail_memory(err);
}

static bool measure_inputs(mapping *made, spk_error *err)
{
    plan *of = made->of;
    if (!design_cores(of, &made->library, err))
        return false;
    for (core_plan *core = of->cores.items; core && core < of->cores.items + of->cores.count; core++) {
        const core_design *design = &made->library.designs.items[core->design];
        correct(of, core, SPK_WORDS, (double)design->word_count);
        correct(of, core, SPK_INPUT_AXONS, (double)design->axons.count);
        /* Slots are judged once they are counted. */
        correct(of, core, SPK_OUTPUT_SLOTS, MIN(core->cost.use[SPK_OUTPUT_SLOTS], SPK_MAX_OUTPUT_SLOTS));
    }
    return true;
}

static bool measure_outputs(mapping *made, spk_error *err)
{
    plan *of = made->of;
    pool_free(&made->table.memory);
    if (!routing_build(&made->table, of, &made->library, err))
        return false;
    uint32_t *slots = POOL_NEW(&made->table.memory, uint32_t, of->cores.count);
    if (!slots || !VEC_RESERVE(&made->memory, &made->sites, of->cores.count - made->sites.count))
        return fail_memory(err);
    if (!place_by_traffic(&made->table, made->outs, &made->sites, slots, err))
        return false;
    for (size_t i = 0; i < of->cores.count; i++)
        correct(of, &of->cores.items[i], SPK_OUTPUT_SLOTS, slots[i]);
    return true;
}

bool mapping_build(mapping *made, spk_error *err)
{
    made->taught = made->replan = false;
    made->run_scale = made->of->shared->run_scale;
    if (!made->outs)
        made->outs = POOL_NEW(&made->memory, outputs, (size_t)made->of->shared->space_count);
    if (!made->outs)
        return fail_memory(err);
    bool fits = false;
    for (int round = 0; !fits && !made->replan; round++) {
        if (!measure_inputs(made, err) || !judge(made, round, &fits, err))
            return false;
        if (fits && (!measure_outputs(made, err) || !judge(made, round, &fits, err)))
            return false;
    }
    return true;
}

void mapping_free(mapping *made)
{
    for (int i = 0; made->outs && i < made->of->shared->space_count; i++)
        pool_free(&made->outs[i].memory);
    pool_free(&made->table.memory);
    design_library_free(&made->library);
    pool_free(&made->memory);
}
