/* An image as SANA-FE's netlist: a group for each population, and an edge for each stored synapse that a
 * spike runs. Its voltages are in the unit of the weights. */
#include <math.h>

#include <synpack/export.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/decode.h"
#include "export/sanafe_chip.h"
#include "image/image.h"
#include "inspect/contents.h"
#include "inspect/phrase.h"

enum {
    SANAFE_MAX_DELAY = 5,
    FRACTION_BITS = 6, /* of a voltage, below the unit of the weights */
    DECAY_BITS = 12,
    RATE_BITS = 20,
    LOWEST_VOLTAGE = 1 - (1 << 23)
};

/* Only a group can name a soma, so each host neuron is a group of its own. */
typedef struct numbering {
    uint32_t first_group, first_host_neuron;
    bool host;
} numbering;

typedef struct netlist_writer {
    const spk_image *image;
    const spk_chip *chip;
    writer out;
    core_contents cores[MOST_CHIP_CORES];
    decoded_list list;
    uint32_t host_neurons;
    numbering populations[];
} netlist_writer;

/* value / 2^bits, exactly and whatever the locale. */
static void write_fraction(writer *out, const char *key, int64_t value, unsigned bits)
{
    const uint64_t size = (uint64_t)llabs(value), unit = 1ULL << bits;
    write_format(out, " %s=%s%u.", key, value < 0 ? "-" : "", (unsigned)(size / unit));
    uint64_t rest = size % unit;
    do {
        write_integer(out, (int64_t)(rest * 10 / unit));
    } while ((rest = rest * 10 % unit));
}

static void write_address(netlist_writer *e, const char *before, const spk_neuron *neuron)
{
    const numbering *own = &e->populations[neuron->population];
    write_text(&e->out, before);
    write_integer(&e->out, own->first_group + (own->host ? neuron->neuron : 0));
    write_text(&e->out, ".");
    write_integer(&e->out, own->host ? 0 : neuron->neuron);
}

static void write_groups(netlist_writer *e)
{
    for (uint32_t p = 0, group = 0; p < spk_image_summary(e->image)->populations; p++) {
        const spk_population_info *pop = spk_image_population(e->image, p);
        e->populations[p] = (numbering){group, e->host_neurons, pop->host};
        write_format(&e->out, "# %s group %u: %s\n", pop->host ? "from" : "in", group,
                     population_label(e->image, p).text);
        for (uint32_t n = 0; pop->host && n < pop->size; n++, group++)
            write_format(&e->out, "g 1 log_spikes=1 soma_hw_name=" SANAFE_INPUT_SOMA "[%u]\n",
                         e->host_neurons++ % e->chip->capacity[SPK_COMPARTMENTS]);
        if (pop->host)
            continue;
        write_format(&e->out, "g %u log_spikes=1 reverse_reset_mode=saturate", pop->size);
        write_fraction(&e->out, "reverse_threshold", LOWEST_VOLTAGE, FRACTION_BITS);
        write_text(&e->out, "\n");
        group++;
    }
}

static bool write_parameters(netlist_writer *e, const spk_neuron *neuron, spk_profile profile, spk_error *err)
{
    if (profile.refractory > 1 && profile.current_decay != MAX_CURRENT_DECAY)
        return fail_input(err,
                          "%s has a refractory period and a current that lasts, but SANA-FE drops the input "
                          "of a refractory neuron",
                          neuron_label(e->image, neuron->population, neuron->neuron).text);
    /* A soft reset is among the synapses. A refractory period clears the voltage all the same. */
    write_format(&e->out, " threshold=%u reset_mode=%s refractory_delay=%u", profile.threshold,
                 profile.soft_reset && profile.refractory <= 1 ? "none" : "hard", profile.refractory);
    write_fraction(&e->out, "bias", (int64_t)neuron->bias * (1 << neuron->bias_exp), FRACTION_BITS);
    write_fraction(&e->out, "leak_decay", MAX_VOLTAGE_DECAY - profile.voltage_decay, DECAY_BITS);
    write_fraction(&e->out, "input_decay", MAX_CURRENT_DECAY - profile.current_decay, DECAY_BITS);
    return true;
}

static bool write_neuron(netlist_writer *e, const spk_core *core, const spk_neuron *neuron, spk_error *err)
{
    uint32_t site = core->core;
    write_address(e, "n ", neuron);
    if (core->host) {
        site = chip_cores(e->chip) + (e->populations[neuron->population].first_host_neuron + neuron->neuron) /
                                         e->chip->capacity[SPK_COMPARTMENTS];
        write_fraction(&e->out, "poisson", llround(ldexp(MIN(neuron->rate, 1), RATE_BITS)), RATE_BITS);
    } else if (!write_parameters(e, neuron, core->profiles[neuron->profile], err)) {
        return false;
    }
    write_address(e, "\n& ", neuron);
    write_format(&e->out, "@%u.%u\n", tile_of(e->chip, site), site % e->chip->cores_per_tile);
    return true;
}

static bool write_edges(netlist_writer *e, const spk_neuron *from, const spk_output_axon *axon,
                        spk_error *err)
{
    const uint32_t index = image_core_at(e->image, axon->chip, axon->core);
    const core_contents *far = &e->cores[index];
    const spk_input_axon *inlet = &far->core->input_axons[axon->axon];
    if (!decode_list(far->core, list_word(inlet, from->atom), inlet->length, &e->list, err))
        return fail_in_block(e->image, index, err);
    for (uint32_t i = 0; i < e->list.count && far->core->neuron_count; i++) {
        decoded_synapse synapse = e->list.synapses[i];
        const spk_neuron *to = contents_neuron(far, inlet->base + synapse.compartment);
        /* What does nothing still takes its time. */
        if (!to || !synapse.weight)
            synapse = (decoded_synapse){0};
        to = to ? to : far->core->neurons;
        if (synapse.delay > SANAFE_MAX_DELAY)
            return fail_input(
                err, "the synapse from %s to %s has a delay of %u steps, but SANA-FE takes at most %d",
                neuron_label(e->image, from->population, from->neuron).text,
                neuron_label(e->image, to->population, to->neuron).text, synapse.delay, SANAFE_MAX_DELAY);
        write_address(e, "e ", from);
        write_address(e, "->", to);
        write_text(&e->out, " weight=");
        write_integer(&e->out, synapse.weight);
        if (synapse.delay)
            write_format(&e->out, " delay=%u", synapse.delay);
        write_text(&e->out, "\n");
    }
    return true;
}

static bool write_block(netlist_writer *e, uint32_t index, spk_error *err)
{
    spk_core *core = spk_image_load_core(e->image, index, err);
    if (!core)
        return false;
    bool done = true;
    for (const spk_neuron *neuron = core->neurons; done && neuron < core->neurons + core->neuron_count;
         neuron++) {
        done = write_neuron(e, core, neuron, err);
        for (uint32_t a = 0; done && a < neuron->axon_count; a++)
            done = write_edges(e, neuron, &core->output_axons[neuron->first_axon + a], err);
    }
    spk_core_free(core);
    return done || fail_in_image(e->image, err);
}

static bool write_netlist(netlist_writer *e, spk_sink sink, const spk_job *job, spk_error *err)
{
    const uint32_t blocks = image_block_count(e->image);
    for (uint32_t i = 0; i < spk_image_summary(e->image)->cores; i++)
        if (!contents_load(&e->cores[i], e->image, i, err))
            return false;
    writer_start(&e->out, sink);
    write_groups(e);
    for (uint32_t i = 0; i < blocks && e->out.status == SPK_OK; i++)
        if (!job_report(job, "export", i, blocks, err) || !write_block(e, i, err))
            return false;
    return writer_finish(&e->out, err);
}

bool spk_image_write_sanafe(const spk_image *image, spk_sink architecture, spk_sink netlist,
                            const spk_job *job, spk_error *err)
{
    if (spk_image_summary(image)->chips > 1) {
        error_set(err, SPK_BAD_INPUT, "the image takes %u chips, but SANA-FE simulates one",
                  spk_image_summary(image)->chips);
        return fail_in_image(image, err);
    }
    netlist_writer *e = calloc(1, sizeof *e + spk_image_summary(image)->populations * sizeof(numbering));
    if (!e)
        return fail_memory(err);
    e->image = image;
    e->chip = spk_image_summary(image)->chip;
    bool done = write_netlist(e, netlist, job, err);
    if (done) {
        writer_start(&e->out, architecture);
        write_sanafe_chip(&e->out, e->chip, e->host_neurons);
        done = writer_finish(&e->out, err);
    }
    for (size_t i = 0; i < spk_image_summary(image)->cores; i++)
        contents_free(&e->cores[i]);
    free(e);
    return done;
}
