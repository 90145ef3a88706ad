/* Setting a run up, and reading it. */
#include "run/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "network/attribute.h"
#include "network/trained.h"
#include "run/meter.h"
#include "run/poisson_sources.h"

static bool start_recording(spk_run *run, const spk_image *image, spk_error *err)
{
    const roster *list = &run->chip.roster;
    run->recorded = POOL_NEW(&run->memory, bool, list->count);
    run->fired = POOL_NEW(&run->memory, uint64_t, divide_up(list->neuron_count, 64));
    run->drawn = POOL_NEW(&run->memory, uint64_t, divide_up(list->neuron_count, 64));
    run->chip.meter = meter_create(&run->chip, image);
    if (!run->recorded || !run->fired || !run->drawn || !run->chip.meter)
        return fail_memory(err);
    for (uint32_t p = 0; p < list->count; p++)
        spk_run_set_recording(run, p, !spk_image_population(image, p)->attributes[SPK_POISSON_HZ].count,
                              NULL);
    return true;
}

static void set_start_voltages(spk_run *run)
{
    const roster *list = &run->chip.roster;
    for (uint32_t p = 0; p < list->count; p++) {
        spk_values voltages = spk_image_population(run->image, p)->attributes[SPK_START_VOLTAGE];
        for (uint32_t n = 0; voltages.count && n < list->populations[p].size; n++)
            machine_set_voltage(&run->chip, roster_id(list, p, n), (int32_t)value_of_neuron(voltages, n));
    }
}

spk_run *run_create(const spk_image *image, delivery way, const spk_job *job, spk_error *err)
{
    if (strcmp(spk_image_summary(image)->name, UNCALIBRATED_NAME) == 0)
        return (void)fail_input(err, UNCALIBRATED_REFUSAL), NULL;
    spk_run *run = calloc(1, sizeof *run);
    if (run ? machine_load(&run->chip, image, (machine_options){MAX_SHARDS, way, true}, job, err) &&
                  start_recording(run, image, err)
            : fail_memory(err)) {
        run->image = image;
        set_start_voltages(run);
        return run;
    }
    spk_run_free(run);
    return NULL;
}

spk_run *spk_run_create(const spk_image *image, const spk_job *job, spk_error *err)
{
    return run_create(image, QUICKEST_DELIVERY, job, err);
}

void spk_run_free(spk_run *run)
{
    if (!run)
        return;
    machine_free(&run->chip);
    pool_free(&run->memory);
    free(run);
}

void spk_run_reset(spk_run *run)
{
    machine_reset(&run->chip);
    set_start_voltages(run);
    run->chip.meter->total_ps = 0;
    agenda_clear(&run->input);
    spk_run_clear_recording(run);
}

void spk_run_set_seed(spk_run *run, uint64_t seed)
{
    if (run->chip.sources)
        run->chip.sources->seed = seed;
}

void spk_run_set_wrapping(spk_run *run, bool on)
{
    run->wrapping = on;
}

static bool check_on_chip(const spk_run *run, uint32_t population, const char *lacked, spk_error *err)
{
    const spk_population_info *info = spk_image_population(run->image, population);
    return !info->host ||
           fail_input(err, "population \"%s\" is on the host, and has no %s", info->name, lacked);
}

bool spk_run_set_biases(spk_run *run, uint32_t population, const int32_t *biases, spk_error *err)
{
    machine *chip = &run->chip;
    if (!roster_check_population(&chip->roster, population, err) ||
        !check_on_chip(run, population, "bias", err))
        return false;
    uint32_t size = chip->roster.populations[population].size;
    for (uint32_t n = 0; n < size; n++)
        if (biases[n] < LOWEST_BIAS || biases[n] > HIGHEST_BIAS)
            return fail_input(err, "biases[%u]: %d is outside the chip's %d to %d", n, biases[n], LOWEST_BIAS,
                              HIGHEST_BIAS);
    if (!machine_open_biases(chip, population, err))
        return false;
    for (uint32_t n = 0; n < size; n++)
        machine_set_bias(chip, roster_id(&chip->roster, population, n), nearest_bias(biases[n]));
    return true;
}

bool spk_run_inject(spk_run *run, const spk_spike *spikes, size_t count, spk_error *err)
{
    if (!roster_check_spikes(&run->chip.roster, spikes, count, MAX_STEP + 1, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (spikes[i].step < run->chip.step)
            return fail_input(err, "spikes[%zu]: step %u is over: the next one is %u", i, spikes[i].step,
                              run->chip.step);
    return agenda_add(&run->input, &run->chip.roster, spikes, count, &run->memory, err);
}

bool spk_run_set_poisson(spk_run *run, uint32_t population, double rate, uint64_t seed, spk_error *err)
{
    if (!roster_check_population(&run->chip.roster, population, err))
        return false;
    if (!(rate >= 0 && rate <= 1))
        return fail_input(err, "a rate of %g is outside 0 to 1 spikes per step", rate);
    if (!VEC_RESERVE(&run->memory, &run->noises, 1))
        return fail_memory(err);
    for (size_t i = 0; i < run->noises.count; i++)
        if (run->noises.items[i].population == population)
            run->noises.items[i] = run->noises.items[--run->noises.count];
    if (rate > 0)
        run->noises.items[run->noises.count++] = poisson_start(&run->chip.roster, population, rate, seed);
    return true;
}

bool spk_run_set_recording(spk_run *run, uint32_t population, bool on, spk_error *err)
{
    if (!roster_check_population(&run->chip.roster, population, err))
        return false;
    size_t size = run->chip.roster.populations[population].size;
    run->recorded_neurons = run->recorded_neurons - run->recorded[population] * size + on * size;
    run->recorded[population] = on;
    return true;
}

bool spk_run_add_probe(spk_run *run, uint32_t population, uint32_t neuron, spk_error *err)
{
    if (!roster_check_neuron(&run->chip.roster, population, neuron, err) ||
        !check_on_chip(run, population, "current or voltage", err))
        return false;
    return VEC_PUSH(&run->memory, &run->probes, (spk_sample){.population = population, .neuron = neuron}) ||
           fail_memory(err);
}

uint32_t spk_run_steps(const spk_run *run)
{
    return run->chip.step;
}

const spk_spike *spk_run_spikes(const spk_run *run, size_t *count)
{
    *count = run->spikes.count;
    return run->spikes.items;
}

const spk_sample *spk_run_samples(const spk_run *run, size_t *count)
{
    *count = run->samples.count;
    return run->samples.items;
}

void spk_run_clear_recording(spk_run *run)
{
    run->spikes.count = run->samples.count = 0;
}

bool spk_run_read_state(const spk_run *run, uint32_t population, int32_t *currents, int32_t *voltages,
                        uint32_t *spike_counts, spk_error *err)
{
    const machine *chip = &run->chip;
    if (!roster_check_population(&chip->roster, population, err))
        return false;
    for (uint32_t n = 0; n < chip->roster.populations[population].size; n++) {
        uint32_t id = roster_id(&chip->roster, population, n);
        if (currents)
            currents[n] = machine_current(chip, id);
        if (voltages)
            voltages[n] = machine_voltage(chip, id);
        if (spike_counts)
            spike_counts[n] = machine_spike_count(chip, id);
    }
    return true;
}
