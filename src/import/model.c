#include "import/model.h"

#include <math.h>

#include "chip/chip.h"

bool model_add(importer *im, model *m, const model_population *pop, flow *spikes)
{
    return IMPORT_PUSH(im, &m->populations, *pop) &&
           flow_from_spikes(im, (uint32_t)m->populations.count - 1, &pop->shape, spikes);
}

bool model_is_quantised(const importer *im, const model *m)
{
    return !m->chip_units || im->options->quantise;
}

void model_make_readout(const importer *im, const model *m, model_population *pop)
{
    static const double never[] = {MAX_THRESHOLD, INFINITY}, at_once = FULL_DECAY;
    pop->threshold = (values){&never[model_is_quantised(im, m)], 1};
    pop->voltage_decay = (values){&at_once, 1};
}

void model_mark_output(model *m, uint32_t index)
{
    m->training.has_output = ++m->output_count == 1;
    m->training.output = index;
}
