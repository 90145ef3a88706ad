#include "image/estimate_record.h"

#include <stddef.h>

#include "base/numbers.h"
#include "chip/chip.h"

#define AT(field) offsetof(spk_traffic, field)
static const size_t reals[] = {
    AT(spikes),        AT(messages), AT(off_chip_messages), AT(hops),    AT(synaptic_operations),
    AT(link_messages), AT(link_ns),  AT(core_operations),   AT(core_ns), AT(synapse_pj),
    AT(neuron_pj),     AT(mesh_pj),  AT(energy_pj),         AT(step_ns), AT(work_ns)};

void put_estimate(byte_writer *out, const spk_traffic *traffic)
{
    const spk_link *link = &traffic->busiest_link;
    const uint32_t numbers[] = {traffic->rates, traffic->bottleneck, traffic->busiest_core,
                                link->chip,     link->from_x,        link->from_y,
                                link->to_x,     link->to_y};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(out, numbers[i]);
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        put_real(out, *(const double *)((const char *)traffic + reals[i]));
}

void get_estimate(byte_reader *in, const spk_chip *chip, uint32_t cores, spk_traffic *traffic)
{
    spk_link *link = &traffic->busiest_link;
    traffic->rates = get_up_to(in, SPK_RATES_OF_IMAGE);
    traffic->bottleneck = get_up_to(in, SPK_LINK);
    traffic->busiest_core = get_up_to(in, MAX(cores, 1) - 1);
    link->chip = get_up_to(in, UINT32_MAX);
    link->from_x = (uint8_t)get_up_to(in, chip->mesh_width - 1);
    link->from_y = (uint8_t)get_up_to(in, chip->mesh_height - 1);
    link->to_x = (uint8_t)get_up_to(in, chip->mesh_width - 1);
    link->to_y = (uint8_t)get_up_to(in, chip->mesh_height - 1);
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        *(double *)((char *)traffic + reals[i]) = get_real(in);
    in->broken |= traffic->core_ns > 0 && cores == 0;
    traffic->barrier_ns = chip->ns.barrier;
    traffic->steady_ns = traffic->step_ns;
}
