#include "chip/tally.h"

#include "base/numbers.h"
#include "chip/decode.h"

bool tally_start(traffic_tally *all, const spk_chip *chip, uint32_t chips, uint32_t cores,
                 uint32_t host_blocks, int workers)
{
    *all = (traffic_tally){
        .chip = chip, .chips = chips, .core_count = cores, .block_count = cores + host_blocks};
    all->cores = POOL_NEW(&all->memory, tallied_core, all->block_count);
    all->core_at = POOL_NEW(&all->memory, uint32_t, (size_t)chips * chip_cores(chip));
    all->flow_of = POOL_NEW(&all->memory, uint32_t, (size_t)workers * cores);
    all->links = POOL_NEW(&all->memory, tile_links, (size_t)chips * chip_tiles(chip));
    return !all->memory.failed;
}

void tally_free(traffic_tally *all)
{
    for (uint32_t i = 0; all->cores && i < all->block_count; i++)
        pool_free(&all->cores[i].memory);
    pool_free(&all->memory);
}

void tally_receiver(traffic_tally *all, uint32_t index, spk_site site, tallied_lists lists)
{
    all->cores[index].site = site;
    all->cores[index].lists = lists;
    all->core_at[site.chip * chip_cores(all->chip) + site.core] = index;
}

/* Where one output axon leads. */
typedef struct tallied_route {
    const uint16_t *synapses_at;
    spk_input_axon axon;
    uint32_t words, flow;
} tallied_route;

static bool find_routes(const traffic_tally *all, tallied_core *sender, const spk_core *core,
                        uint32_t *flow_of, tallied_route *routes)
{
    for (uint32_t i = 0; i < core->output_axon_count; i++) {
        const spk_output_axon *axon = &core->output_axons[i];
        uint32_t target = all->core_at[axon->chip * chip_cores(all->chip) + axon->core];
        if (!flow_of[target] && !VEC_PUSH(&sender->memory, &sender->flows, (core_flow){.target = target}))
            return false;
        if (!flow_of[target])
            flow_of[target] = (uint32_t)sender->flows.count;
        const tallied_lists *far = &all->cores[target].lists;
        routes[i] =
            (tallied_route){far->synapses_at, far->axons[axon->axon], far->words, flow_of[target] - 1};
    }
    return true;
}

static bool send_spikes(tallied_core *sender, const spk_neuron *neuron, double rate,
                        const tallied_route *routes, stray_spike *stray)
{
    sender->spikes += rate;
    sender->messages_out += rate * neuron->axon_count;
    sender->all_rates_one &= rate == 1;
    for (uint32_t i = 0; i < neuron->axon_count; i++) {
        const tallied_route *way = &routes[neuron->first_axon + i];
        core_flow *flow = &sender->flows.items[way->flow];
        uint32_t word = list_word(&way->axon, neuron->atom);
        if (word >= way->words || way->synapses_at[word] == NO_LIST) {
            *stray = (stray_spike){neuron, flow->target, word};
            return false;
        }
        flow->messages += rate;
        flow->operations += rate * way->synapses_at[word];
    }
    return true;
}

bool tally_sender(traffic_tally *all, uint32_t index, const spk_core *core, int worker, stray_spike *stray)
{
    tallied_core *sender = &all->cores[index];
    uint32_t *flow_of = all->flow_of + (size_t)worker * all->core_count;
    tallied_route *routes = POOL_NEW(&sender->memory, tallied_route, core->output_axon_count);
    bool done = routes && find_routes(all, sender, core, flow_of, routes);
    sender->neurons = core->neuron_count;
    sender->all_rates_one = true;
    for (uint32_t i = 0; done && i < core->neuron_count; i++)
        done = send_spikes(sender, &core->neurons[i], tally_rate(all, &core->neurons[i]), routes, stray);
    for (size_t i = 0; i < sender->flows.count; i++)
        flow_of[sender->flows.items[i].target] = 0;
    pool_release(&sender->memory, routes);
    return done;
}

/* Messages from the host or another chip take no hops. */
static void deliver_flows(traffic_tally *all, uint32_t index)
{
    const tallied_core *sender = &all->cores[index];
    const uint32_t chip = sender->site.chip, tiles = chip_tiles(all->chip);
    double to_tile[MOST_CHIP_CORES] = {0}, off_chip = 0;
    for (size_t i = 0; i < sender->flows.count; i++) {
        const core_flow *flow = &sender->flows.items[i];
        tallied_core *target = &all->cores[flow->target];
        target->messages_in += flow->messages;
        target->operations += flow->operations;
        if (target->site.chip == chip)
            to_tile[tile_of(all->chip, target->site.core)] += flow->messages;
        else
            off_chip += flow->messages;
    }
    if (index < all->core_count) {
        links_add(all->chip, all->links + (size_t)chip * tiles, tile_of(all->chip, sender->site.core),
                  to_tile);
        all->traffic.off_chip_messages += off_chip;
    }
}

static void price_cores(traffic_tally *all)
{
    spk_traffic *traffic = &all->traffic;
    double sending_ns = 0, receiving_ns = 0;
    for (uint32_t i = 0; i < all->core_count; i++) {
        tallied_core *core = &all->cores[i];
        sending_ns += core->sending_ns =
            sending_cost(&all->chip->ns, core->neurons, core->spikes, core->messages_out);
        receiving_ns += core->receiving_ns =
            receiving_cost(&all->chip->ns, core->messages_in, core->operations);
        traffic->messages += core->messages_in;
        traffic->synaptic_operations += core->operations;
        traffic->synapse_pj += receiving_cost(&all->chip->pj, core->messages_in, core->operations);
        traffic->neuron_pj += sending_cost(&all->chip->pj, core->neurons, core->spikes, 0);
        traffic->mesh_pj += sending_cost(&all->chip->pj, 0, 0, core->messages_out);
        if (MAX(core->sending_ns, core->receiving_ns) > traffic->core_ns) {
            traffic->busiest_core = i;
            traffic->core_operations = core->operations;
            traffic->core_ns = MAX(core->sending_ns, core->receiving_ns);
            traffic->bottleneck = core->receiving_ns > core->sending_ns ? SPK_RECEIVING : SPK_SENDING;
        }
    }
    traffic->work_ns = MAX(sending_ns, receiving_ns);
}

static void price_link(traffic_tally *all, spk_link link, direction way, double messages)
{
    spk_traffic *traffic = &all->traffic;
    double ns = messages * hop_cost(&all->chip->ns, way);
    traffic->hops += messages;
    traffic->mesh_pj += messages * hop_cost(&all->chip->pj, way);
    if (ns > traffic->link_ns) {
        traffic->busiest_link = link;
        traffic->link_messages = messages;
        traffic->link_ns = ns;
    }
}

static void price_mesh(traffic_tally *all, uint32_t chip)
{
    const tile_links *links = all->links + (size_t)chip * chip_tiles(all->chip);
    for (uint32_t tile = 0; tile < chip_tiles(all->chip); tile++)
        for (direction way = 0; way < DIRECTIONS; way++)
            price_link(all, link_from(all->chip, chip, tile, way), way, links[tile].messages[way]);
}

void tally_finish(traffic_tally *all)
{
    spk_traffic *traffic = &all->traffic;
    bool all_rates_one = true;
    for (uint32_t i = 0; i < all->block_count; i++) {
        deliver_flows(all, i);
        traffic->spikes += all->cores[i].spikes;
        all_rates_one &= all->cores[i].all_rates_one;
    }
    traffic->rates = all_rates_one ? SPK_RATES_ALL_ONE : SPK_RATES_OF_IMAGE;
    if (all->rates)
        traffic->rates = SPK_RATES_OF_CALLER;
    price_cores(all);
    for (uint32_t chip = 0; chip < all->chips; chip++)
        price_mesh(all, chip);
    if (traffic->link_ns > traffic->core_ns)
        traffic->bottleneck = SPK_LINK;
    traffic->mesh_pj += all->chip->pj.barrier;
    traffic->energy_pj = traffic->synapse_pj + traffic->neuron_pj + traffic->mesh_pj;
    traffic->barrier_ns = all->chip->ns.barrier;
    traffic->step_ns = traffic->steady_ns = traffic->barrier_ns + MAX(traffic->core_ns, traffic->link_ns);
}

double spk_traffic_even_ns(const spk_traffic *traffic, uint32_t cores)
{
    return traffic->barrier_ns + traffic->work_ns / MAX(cores, 1);
}
