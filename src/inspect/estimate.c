/* Energy and time per step, from a survey's flows. */
#include "base/error.h"
#include "base/numbers.h"
#include "inspect/survey.h"

typedef struct cost {
    double pj, ns;
} cost;

/* Davies et al., "Loihi: a neuromorphic manycore processor with on-chip learning", IEEE Micro, 2018. */
static const cost synaptic_operation = {23.6, 3.5};
static const cost active_update = {81, 8.4}, inactive_update = {52, 5.3};
static const cost east_west_hop = {3.0, 4.1}, north_south_hop = {4.0, 6.5};

spk_link link_from(uint32_t chip, int x, int y, direction way)
{
    return (spk_link){.chip = chip,
                      .from_x = x,
                      .from_y = y,
                      .to_x = x + (way == EAST) - (way == WEST),
                      .to_y = y + (way == SOUTH) - (way == NORTH)};
}

/* Along x, then along y. */
static void route_on_mesh(chip_links *links, unsigned from_core, unsigned to_core, double messages)
{
    int x = tile_x(from_core), y = tile_y(from_core), to_x = tile_x(to_core), to_y = tile_y(to_core);
    for (; x != to_x; x += x < to_x ? 1 : -1)
        links->messages[x][y][x < to_x ? EAST : WEST] += messages;
    for (; y != to_y; y += y < to_y ? 1 : -1)
        links->messages[x][y][y < to_y ? SOUTH : NORTH] += messages;
}

static void route_core(survey *result, uint32_t index)
{
    const spk_core_info *from = spk_image_core_info(result->image, index);
    const surveyed_core *sender = &result->cores[index];
    for (size_t i = 0; i < sender->flows.count; i++) {
        const core_flow *flow = &sender->flows.items[i];
        const spk_core_info *to = spk_image_core_info(result->image, flow->target);
        if (to->chip == from->chip)
            route_on_mesh(&result->links[from->chip], from->core, to->core, flow->messages);
        else
            result->traffic.off_chip_messages += flow->messages;
    }
}

static void price_core(survey *result, uint32_t index)
{
    spk_traffic *traffic = &result->traffic;
    surveyed_core *core = &result->cores[index];
    double inactive = spk_image_core_info(result->image, index)->neuron_count - core->active;
    core->ns = core->operations * synaptic_operation.ns + core->active * active_update.ns +
               inactive * inactive_update.ns;
    traffic->messages += core->messages_in;
    traffic->synaptic_operations += core->operations;
    traffic->neuron_pj += core->active * active_update.pj + inactive * inactive_update.pj;
    if (core->ns > traffic->core_ns) {
        traffic->busiest_core = index;
        traffic->core_operations = core->operations;
        traffic->core_ns = core->ns;
    }
}

static void price_link(spk_traffic *traffic, spk_link link, double messages)
{
    cost hop = link.from_y == link.to_y ? east_west_hop : north_south_hop;
    traffic->hops += messages;
    traffic->mesh_pj += messages * hop.pj;
    if (messages * hop.ns > traffic->link_ns) {
        traffic->busiest_link = link;
        traffic->link_messages = messages;
        traffic->link_ns = messages * hop.ns;
    }
}

static void price_mesh(spk_traffic *traffic, uint32_t chip, const chip_links *links)
{
    for (int x = 0; x < MESH_WIDTH; x++)
        for (int y = 0; y < MESH_HEIGHT; y++)
            for (direction way = 0; way < DIRECTIONS; way++)
                price_link(traffic, link_from(chip, x, y, way), links->messages[x][y][way]);
}

bool survey_estimate(survey *result, spk_error *err)
{
    uint32_t chips = spk_image_summary(result->image)->chips;
    result->links = POOL_NEW(&result->memory, chip_links, chips);
    if (!result->links)
        return fail_memory(err);

    spk_traffic *traffic = &result->traffic;
    for (uint32_t i = 0; i < result->block_count; i++)
        traffic->spikes += result->cores[i].spikes;
    for (uint32_t i = 0; i < result->core_count; i++) {
        route_core(result, i);
        price_core(result, i);
    }
    for (uint32_t i = 0; i < chips; i++)
        price_mesh(traffic, i, &result->links[i]);
    traffic->synapse_pj = traffic->synaptic_operations * synaptic_operation.pj;
    traffic->energy_pj = traffic->synapse_pj + traffic->neuron_pj + traffic->mesh_pj;
    traffic->step_ns = MAX(traffic->core_ns, traffic->link_ns);
    return true;
}

bool spk_image_traffic(const spk_image *image, const double *const *rates, const spk_job *job,
                       spk_traffic *traffic, spk_error *err)
{
    survey result;
    bool done = survey_cores(&result, image, rates, job, err) && survey_estimate(&result, err);
    if (done)
        *traffic = result.traffic;
    survey_free(&result);
    return done;
}
