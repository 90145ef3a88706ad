#include "verify/neurons.h"

#include "base/job.h"
#include "chip/names.h"

#define NO_HOME UINT32_MAX
#define ON_HOST (UINT32_MAX - 1)

static bool compare_value(const char *name, int32_t stored, int32_t wanted, spk_error *err)
{
    return stored == wanted ||
           fail_mismatch(err, "the image has %s %d, the network %d", name, stored, wanted);
}

static bool compare_parameters(const spk_core *core, const spk_neuron *neuron, const population *pop,
                               spk_error *err)
{
    const spk_profile *profile = &core->profiles[neuron->profile];
    uint32_t i = neuron->neuron;
    if (profile->soft_reset != pop->soft_reset)
        return fail_mismatch(err, "the image has %s reset, the network %s", reset_name(profile->soft_reset),
                             reset_name(pop->soft_reset));
    return compare_value("threshold", (int32_t)profile->threshold, parameter_at(pop, &pop->threshold, i),
                         err) &&
           compare_value("current_decay", profile->current_decay, parameter_at(pop, &pop->current_decay, i),
                         err) &&
           compare_value("voltage_decay", profile->voltage_decay, parameter_at(pop, &pop->voltage_decay, i),
                         err) &&
           compare_value("refractory", profile->refractory, parameter_at(pop, &pop->refractory, i), err) &&
           compare_value("bias", neuron->bias * (1 << neuron->bias_exp),
                         parameter_at(pop, &pop->bias, i) * (1 << parameter_at(pop, &pop->bias_exp, i)), err);
}

static bool settle_neurons(verifier *check, uint32_t index, const spk_core *core, spk_error *err)
{
    for (const spk_neuron *neuron = core->neurons; neuron < core->neurons + core->neuron_count; neuron++) {
        const population *pop = population_of(check, neuron);
        if (!core->host && !compare_parameters(core, neuron, pop, err)) {
            fail_in_block(check->image, index, err);
            return fail_at_neuron(check, pop->first + neuron->neuron, " on ", err);
        }
        /* Atomic only because a faulty image may hold a neuron twice. */
        uint32_t home = core->host ? ON_HOST : home_at(index, neuron->compartment);
        __atomic_store_n(&check->homes[pop->first + neuron->neuron], home, __ATOMIC_RELAXED);
    }
    return true;
}

static bool verify_block(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    verifier *check = context;
    spk_core *core = spk_image_load_core(check->image, (uint32_t)index, err);
    bool same = core && settle_neurons(check, (uint32_t)index, core, err);
    spk_core_free(core);
    return same;
}

bool verify_neurons(verifier *check, spk_error *err)
{
    uint32_t count = check->network->neuron_count;
    for (uint32_t i = 0; i < count; i++)
        check->homes[i] = NO_HOME;
    if (!job_for_each(check->job, "verify neurons", image_block_count(check->image), verify_block, check,
                      err))
        return false;
    /* An image holds as many neurons of a population as it has. So if none is missing, none stands twice. */
    for (uint32_t i = 0; i < count; i++) {
        if (check->homes[i] == NO_HOME) {
            error_set(err, SPK_MISMATCH, "is not in the image, where another stands twice");
            return fail_at_neuron(check, i, " ", err);
        }
    }
    return true;
}
