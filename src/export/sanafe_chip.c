#include "export/sanafe_chip.h"

#include <stdio.h>

#include "base/numbers.h"
#include "chip/links.h"

/* In joules and seconds. Whole numbers of fJ and ps need no decimal point, which a locale might change. */
static void write_cost(writer *out, int indent, const char *event, double pj, double ns)
{
    write_format(out, "%*senergy_%s: %.0fe-15\n%*slatency_%s: %.0fe-12\n", indent, "", event, pj * 1000,
                 indent, "", event, ns * 1000);
}

enum { TILE_INDENT = 8, UNIT_INDENT = 16 };

static void start_unit(writer *out, const char *kind, const char *name, const char *model)
{
    write_format(out, "          %s:\n            - name: %s\n              attributes:\n", kind, name);
    if (model)
        write_format(out, "%*smodel: %s\n", UNIT_INDENT, "", model);
}

static void start_tiles(writer *out, const spk_chip *chip, const char *name, uint32_t count)
{
    write_format(out, "    - name: %s[0..%u]\n      attributes:\n", name, count - 1);
    static const char *const hops[DIRECTIONS] = {"east_hop", "west_hop", "south_hop", "north_hop"};
    for (direction way = 0; way < DIRECTIONS; way++)
        write_cost(out, TILE_INDENT, hops[way], hop_cost(&chip->pj, way), hop_cost(&chip->ns, way));
    /* Delays work only with the step's buffer inside the dendrite. */
    write_format(out,
                 "      core:\n"
                 "        - name: core[0..%u]\n"
                 "          attributes:\n"
                 "            buffer_position: dendrite\n"
                 "            buffer_inside_unit: true\n"
                 "            max_neurons_supported: %u\n",
                 chip->cores_per_tile - 1, chip->capacity[SPK_COMPARTMENTS]);
}

static void write_units(writer *out, const char *soma, const char *model, const spk_event_costs *pj,
                        const spk_event_costs *ns)
{
    start_unit(out, "axon_in", "axon_in", NULL);
    write_cost(out, UNIT_INDENT, "message_in", pj->message_in, ns->message_in);
    start_unit(out, "synapse", "synapse", "current_based");
    write_cost(out, UNIT_INDENT, "process_spike", pj->synapse, ns->synapse);
    start_unit(out, "dendrite", "dendrite", "accumulator_with_delay");
    write_cost(out, UNIT_INDENT, "update", 0, 0);
    start_unit(out, "soma", soma, model);
    write_cost(out, UNIT_INDENT, "access_neuron", pj->neuron, ns->neuron);
    write_cost(out, UNIT_INDENT, "update_neuron", 0, 0);
    write_cost(out, UNIT_INDENT, "spike_out", pj->spike, ns->spike);
    start_unit(out, "axon_out", "axon_out", NULL);
    write_cost(out, UNIT_INDENT, "message_out", pj->message_out, ns->message_out);
}

void write_sanafe_chip(writer *out, const spk_chip *chip, uint32_t host_neurons)
{
    const uint32_t host_tiles =
        (uint32_t)divide_up(host_neurons, (uint64_t)chip->cores_per_tile * chip->capacity[SPK_COMPARTMENTS]);
    write_format(out,
                 "architecture:\n"
                 "  name: loihi_style\n"
                 "  attributes:\n"
                 "    topology: mesh\n"
                 "    width: %u\n"
                 "    height: %u\n"
                 "    link_buffer_size: 16 # as in SANA-FE's own model of Loihi\n"
                 "    sync_model: fixed\n"
                 "    latency_sync: %.0fe-12\n"
                 "  tile:\n",
                 chip->mesh_width + (uint32_t)divide_up(host_tiles, chip->mesh_height), chip->mesh_height,
                 chip->ns.barrier * 1000);
    start_tiles(out, chip, "tile", chip_tiles(chip));
    write_units(out, "neuron", "leaky_integrate_fire", &chip->pj, &chip->ns);
    if (!host_tiles)
        return;
    const spk_event_costs nothing = {0};
    start_tiles(out, chip, "host", host_tiles);
    char somas[sizeof SANAFE_INPUT_SOMA "[0..4294967295]"];
    snprintf(somas, sizeof somas, SANAFE_INPUT_SOMA "[0..%u]", chip->capacity[SPK_COMPARTMENTS] - 1);
    write_units(out, somas, "input", &nothing, &nothing);
}
