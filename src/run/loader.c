#include "run/loader.h"

#include "base/error.h"
#include "chip/board.h"

bool fail_in_unit(const spk_core *core, spk_error *err)
{
    return core->host ? fail_within(err, "host inputs: ")
                      : fail_within(err, "chip %u core %u: ", core->chip, core->core);
}

bool find_target(const loader *load, const spk_output_axon *axon, uint32_t *target, spk_error *err)
{
    return spk_image_find_core(load->image, axon->chip, axon->core, target, err) &&
           (load->cores[*target]->input_axons[axon->axon].type == axon->type ||
            fail_input(err, "its type is not that of input axon %u of core %u:%u", axon->axon, axon->chip,
                       axon->core));
}

uint8_t tile_reached(const loader *load, const spk_core *from, const spk_output_axon *axon)
{
    return (uint8_t)tile_of(spk_image_summary(load->image)->chip,
                            from->chip == axon->chip ? axon->core : from->core);
}

bool fail_no_list(const spk_output_axon *axon, uint32_t atom, spk_error *err)
{
    return fail_input(err, "input axon %u of core %u:%u has no list for atom %u", axon->axon, axon->chip,
                      axon->core, atom);
}
