/* Two passes over the image: the first learns what a spike costs on each core, and the second follows every
 * neuron's axons. */
#include "inspect/tally_image.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "chip/decode.h"
#include "image/image.h"
#include "inspect/phrase.h"

typedef struct surveyor {
    traffic_tally *result;
    const spk_image *image;
} surveyor;

static bool survey_receiver(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const surveyor *state = context;
    spk_core *core = spk_image_load_core(state->image, (uint32_t)index, err);
    if (!core)
        return false;
    pool *memory = &state->result->cores[index].memory;
    spk_input_axon *axons = POOL_NEW(memory, spk_input_axon, core->input_axon_count);
    uint16_t *synapses_at = POOL_NEW(memory, uint16_t, core->word_count);
    if (!memory->failed) {
        for (uint32_t i = 0; i < core->input_axon_count; i++)
            axons[i] = core->input_axons[i];
        count_list_synapses(core, synapses_at);
        tally_receiver(state->result, (uint32_t)index, (spk_site){core->chip, core->core},
                       (tallied_lists){axons, synapses_at, core->word_count});
    }
    spk_core_free(core);
    return !memory->failed || fail_memory(err);
}

static bool check_rates(const surveyor *state, const spk_core *core, spk_error *err)
{
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        const spk_neuron *neuron = &core->neurons[i];
        double rate = tally_rate(state->result, neuron);
        if (!(rate >= 0 && isfinite((float)rate)))
            return fail_input(err, "%s has the rate %g, but a rate is finite and not negative",
                              neuron_label(state->image, neuron->population, neuron->neuron).text, rate);
    }
    return true;
}

static bool follow_axons(const surveyor *state, uint32_t index, const spk_core *core, int worker,
                         spk_error *err)
{
    stray_spike stray = {0};
    if (tally_sender(state->result, index, core, worker, &stray))
        return true;
    if (!stray.neuron)
        return fail_memory(err);
    error_set(err, SPK_BAD_INPUT, "%s sends to word %u, where no list starts",
              neuron_label(state->image, stray.neuron->population, stray.neuron->neuron).text, stray.word);
    return fail_loading(state->image, stray.target, err);
}

static bool survey_sender(void *context, size_t index, int worker, spk_error *err)
{
    const surveyor *state = context;
    spk_core *core = spk_image_load_core(state->image, (uint32_t)index, err);
    bool done =
        core && check_rates(state, core, err) && follow_axons(state, (uint32_t)index, core, worker, err);
    spk_core_free(core);
    return done;
}

bool tally_image(traffic_tally *result, const spk_image *image, const double *const *rates,
                 const spk_job *job, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    if (!tally_start(result, summary->chip, summary->chips, summary->cores, summary->host_blocks,
                     job_threads(job)))
        return fail_memory(err);
    result->rates = rates;
    surveyor state = {result, image};
    if (!job_for_each(job, "reading lists", result->core_count, survey_receiver, &state, err) ||
        !job_for_each(job, "following axons", result->block_count, survey_sender, &state, err))
        return false;
    tally_finish(result);
    return true;
}

bool spk_image_traffic(const spk_image *image, const double *const *rates, const spk_job *job,
                       spk_traffic *traffic, spk_error *err)
{
    traffic_tally result;
    bool done = tally_image(&result, image, rates, job, err);
    if (done)
        *traffic = result.traffic;
    tally_free(&result);
    return done;
}
