/* Two passes over the image: the first learns what a spike costs on each core, and the second follows every
 * neuron's axons. Each core sums its own flows, so the result does not depend on the threads. */
#include "inspect/survey.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/decode.h"
#include "image/image.h"
#include "inspect/phrase.h"

enum { NO_LIST = UINT16_MAX };

typedef struct surveyor {
    survey *result;
    const double *const *rates;
    uint32_t *flow_of; /* per worker and target core: one more than its place in the sender's flows */
} surveyor;

static bool keep_contents(surveyed_core *kept, const core_contents *contents)
{
    const spk_core *core = contents->core;
    kept->input_axons = POOL_NEW(&kept->memory, spk_input_axon, core->input_axon_count);
    kept->synapses_at = POOL_NEW(&kept->memory, uint16_t, core->word_count);
    for (size_t i = 0; i < contents->shares.count; i++)
        (void)VEC_PUSH(&kept->memory, &kept->shares, contents->shares.items[i]);
    if (kept->memory.failed)
        return false;
    for (uint32_t i = 0; i < core->input_axon_count; i++)
        kept->input_axons[i] = core->input_axons[i];
    for (uint32_t word = 0; word < core->word_count; word++)
        kept->synapses_at[word] = core->memory[word] % (1U << COUNT_BITS) ? NO_LIST : 0;
    for (size_t i = 0; i < contents->lists.count; i++)
        kept->synapses_at[contents->lists.items[i].word] = contents->lists.items[i].synapses;
    kept->lists = (uint32_t)contents->lists.count;
    kept->synapses = contents->synapses;
    return true;
}

static bool survey_contents(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const survey *result = context;
    core_contents contents = {0};
    bool done = contents_load(&contents, result->image, (uint32_t)index, err) &&
                contents_find_lists(&contents, err) &&
                (keep_contents(&result->cores[index], &contents) || fail_memory(err));
    contents_free(&contents);
    return done;
}

/* Where one output axon leads. */
typedef struct route {
    const spk_input_axon *axon;
    const uint16_t *synapses_at;
    uint32_t words, flow;
} route;

static bool find_route(const survey *result, surveyed_core *sender, uint32_t *flow_of,
                       const spk_output_axon *axon, route *found, spk_error *err)
{
    uint32_t target;
    if (!spk_image_find_core(result->image, axon->chip, axon->core, &target, err))
        return false;
    if (!flow_of[target]) {
        if (!VEC_PUSH(&sender->memory, &sender->flows, (core_flow){.target = target}))
            return fail_memory(err);
        flow_of[target] = (uint32_t)sender->flows.count;
    }
    *found = (route){.axon = &result->cores[target].input_axons[axon->axon],
                     .synapses_at = result->cores[target].synapses_at,
                     .words = spk_image_core_info(result->image, target)->usage.used[SPK_WORDS],
                     .flow = flow_of[target] - 1};
    return true;
}

static bool send_spikes(const surveyor *state, surveyed_core *sender, const spk_neuron *neuron,
                        const route *routes, spk_error *err)
{
    const spk_image *image = state->result->image;
    const double *given = state->rates ? state->rates[neuron->population] : NULL;
    double rate = given ? given[neuron->neuron] : neuron->rate;
    if (!(rate >= 0 && isfinite((float)rate)))
        return fail_input(err, "%s has the rate %g, but a rate is finite and not negative",
                          neuron_label(image, neuron->population, neuron->neuron).text, rate);
    sender->spikes += rate;
    sender->active += MIN(rate, 1);
    sender->all_rates_one &= rate == 1;
    for (uint32_t i = 0; i < neuron->axon_count; i++) {
        const route *way = &routes[neuron->first_axon + i];
        core_flow *flow = &sender->flows.items[way->flow];
        uint32_t word = list_word(way->axon, neuron->atom);
        if (word >= way->words || way->synapses_at[word] == NO_LIST) {
            error_set(err, SPK_BAD_INPUT, "%s sends to word %u, where no list starts",
                      neuron_label(image, neuron->population, neuron->neuron).text, word);
            return fail_loading(image, flow->target, err);
        }
        flow->messages += rate;
        flow->operations += rate * way->synapses_at[word];
    }
    return true;
}

static bool survey_flows(void *context, size_t index, int worker, spk_error *err)
{
    const surveyor *state = context;
    const survey *result = state->result;
    surveyed_core *sender = &result->cores[index];
    uint32_t *flow_of = state->flow_of + (size_t)worker * result->core_count;
    spk_core *core = spk_image_load_core(result->image, (uint32_t)index, err);
    if (!core)
        return false;
    route *routes = POOL_NEW(&sender->memory, route, core->output_axon_count);
    bool done = routes || fail_memory(err);
    for (uint32_t i = 0; done && i < core->output_axon_count; i++)
        done = find_route(result, sender, flow_of, &core->output_axons[i], &routes[i], err);
    sender->all_rates_one = true;
    for (uint32_t i = 0; done && i < core->neuron_count; i++)
        done = send_spikes(state, sender, &core->neurons[i], routes, err);
    for (size_t i = 0; i < sender->flows.count; i++)
        flow_of[sender->flows.items[i].target] = 0;
    pool_release(&sender->memory, routes);
    spk_core_free(core);
    return done;
}

static void receive_flows(survey *result)
{
    for (uint32_t i = 0; i < result->block_count; i++) {
        surveyed_core *sender = &result->cores[i];
        for (size_t f = 0; f < sender->flows.count; f++) {
            const core_flow *flow = &sender->flows.items[f];
            result->cores[flow->target].messages_in += flow->messages;
            result->cores[flow->target].operations += flow->operations;
        }
        pool_release(&sender->memory, sender->input_axons);
        pool_release(&sender->memory, sender->synapses_at);
        sender->input_axons = NULL;
        sender->synapses_at = NULL;
    }
}

static spk_rate_source rate_source(const survey *result, const double *const *rates)
{
    if (rates)
        return SPK_RATES_OF_CALLER;
    for (uint32_t i = 0; i < result->block_count; i++)
        if (!result->cores[i].all_rates_one)
            return SPK_RATES_OF_IMAGE;
    return SPK_RATES_ALL_ONE;
}

bool survey_cores(survey *result, const spk_image *image, const double *const *rates, const spk_job *job,
                  spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    *result = (survey){
        .image = image, .core_count = summary->cores, .block_count = summary->cores + summary->host_blocks};
    result->cores = POOL_NEW(&result->memory, surveyed_core, result->block_count);
    surveyor state = {result, rates,
                      POOL_NEW(&result->memory, uint32_t, (size_t)job_threads(job) * result->core_count)};
    if (result->memory.failed)
        return fail_memory(err);
    if (!job_for_each(job, "reading lists", result->core_count, survey_contents, result, err) ||
        !job_for_each(job, "following axons", result->block_count, survey_flows, &state, err))
        return false;
    receive_flows(result);
    result->traffic.rates = rate_source(result, rates);
    return true;
}

void survey_free(survey *result)
{
    for (uint32_t i = 0; result->cores && i < result->block_count; i++)
        pool_free(&result->cores[i].memory);
    pool_free(&result->memory);
}
