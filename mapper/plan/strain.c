#include "mapper/plan/strain.h"

/* Cores are filled to this share, which leaves room for chance in the next cut and in the estimate of
 * words. */
static const double AIM = 0.99;
static const double LEAST_LOAD = 1e-6;
/* Groups even out slots and memory, so slots bind too where they come this near to the load. */
static const double BINDING_SHARE = 0.8;

/* A core's strain is its loose_load, and which side of its neurons causes it. */
typedef struct strain {
    double load;
    bool by_slots; /* sending rather than receiving */
} strain;

static strain strain_of(const plan *of, const core_plan *core)
{
    const double *rows = core->rows.of;
    double gap =
        1 - (double)core->loose_count / core_compartments(of->shared->chip, kinds_delay_bits(&core->kinds));
    double words = rows[SPK_WORDS] / core->capacity[SPK_WORDS];
    double axons = rows[SPK_INPUT_AXONS] / core->capacity[SPK_INPUT_AXONS];
    double slots = rows[SPK_OUTPUT_SLOTS] / core->capacity[SPK_OUTPUT_SLOTS], links = MAX(axons, slots);
    /* Sources are grouped only until axons and slots fit, so those always look full. Their true load is where
     * they would meet that of memory, if more groups traded one for the other. */
    if (links > words && links <= 1)
        links = (links * of->groups.cost + words) / (of->groups.cost + 1);
    words += of->prices.headroom[SPK_WORDS] * gap;
    usage own = core->use;
    FOR_EACH_PIECE (item, of, core)
        usage_add(&own, &item->use, -1);
    double time = MAX(own.of[RECEIVING], own.of[SENDING]) / of->prices.step;
    if (time > MAX(words, links) / AIM)
        return (strain){time, own.of[SENDING] > own.of[RECEIVING]};
    return (strain){MAX(words, links) / AIM, links > words && slots > axons};
}

double loose_load(const plan *of, const core_plan *core)
{
    return core->loose_count ? strain_of(of, core).load : 0;
}

void loose_reweigh(loose_cut *made, const plan *of, const fanout *sent)
{
    uint32_t index = 0;
    double load = 0, slots = 0;
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        const uint32_t *neurons = of->loose + core->first_loose;
        strain borne = strain_of(of, core);
        load += core->loose_count ? borne.load : 0;
        slots += core->loose_count ? core->rows.of[SPK_OUTPUT_SLOTS] / core->capacity[SPK_OUTPUT_SLOTS] : 0;
        double total = 0;
        for (uint32_t i = 0; i < core->loose_count; i++) {
            const node *at =
                plan_node(of, index = wiring_population_near(of->shared->wires, neurons[i], index));
            double lists = node_feeds_rows(at) ? fanout_source(sent, neurons[i])->list_count : 0;
            double share =
                1 + (borne.by_slots ? lists : (double)node_fan_in(at, neurons[i] - at->pop->first));
            total += made->weights[neurons[i]] = (float)share;
        }
        double weight = MAX(borne.load, LEAST_LOAD);
        for (uint32_t i = 0; i < core->loose_count; i++)
            made->weights[neurons[i]] = (float)MIN(1, made->weights[neurons[i]] * weight / total);
    }
    made->slots_bind = slots > BINDING_SHARE * load;
}
