#include "verify/verify.h"

#include <string.h>

#include "network/attribute.h"
#include "verify/neurons.h"
#include "verify/synapses.h"

/* Holds a dozen full chips. A larger image has some of its cores unpacked more than once. */
enum { RESIDENT_BYTES = 512 << 20 };

static bool compare_attributes(const spk_population_info *stored, const population *wanted, spk_error *err)
{
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++) {
        spk_values own = stored->attributes[which], other = wanted->attributes[which];
        for (uint32_t i = 0; i < own.count || i < other.count; i++)
            if (value_of_neuron(own, i) != value_of_neuron(other, i))
                return fail_mismatch(err, "neuron %u has %s %.9g in the image, and %.9g in the network", i,
                                     attribute_kinds[which].key, value_of_neuron(own, i),
                                     value_of_neuron(other, i));
    }
    return true;
}

static bool compare_population(const spk_population_info *stored, const population *wanted, spk_error *err)
{
    if (stored->size != wanted->size)
        return fail_mismatch(err, "the image has %u neurons, the network %u", stored->size, wanted->size);
    if (stored->host != wanted->host)
        return fail_mismatch(err, "it is on the host only in the %s", stored->host ? "image" : "network");
    for (uint32_t i = 0; stored->names && wanted->names && i < wanted->size; i++)
        if (strcmp(stored->names[i], wanted->names[i]) != 0)
            return fail_mismatch(err, "the image names neuron %u \"%s\", the network \"%s\"", i,
                                 stored->names[i], wanted->names[i]);
    return compare_attributes(stored, wanted, err);
}

/* By name: their order has no meaning. */
static bool match_populations(verifier *check, spk_error *err)
{
    const spk_image *image = check->image;
    const spk_network *network = check->network;
    if (image->summary.step_ms != network->step_ms)
        return fail_mismatch(err, "the image has steps of %g ms, the network of %g ms",
                             image->summary.step_ms, network->step_ms);
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *wanted = &network->populations.items[i];
        uint32_t stored;
        if (!spk_image_find_population(image, wanted->name, &stored, NULL))
            return fail_mismatch(err, "the image has no population \"%s\"", wanted->name);
        if (!compare_population(&image->populations[stored], wanted, err))
            return fail_within(err, "population \"%s\": ", wanted->name);
        check->network_index[stored] = i;
    }
    for (uint32_t i = 0, found; i < image->summary.populations; i++)
        if (!network_find_population(network, image->populations[i].name, &found, NULL))
            return fail_mismatch(err, "the network has no population \"%s\"", image->populations[i].name);
    return true;
}

static void index_projections(verifier *check)
{
    const spk_network *network = check->network;
    uint32_t *first = check->first_outgoing;
    for (size_t i = 0; i < network->projections.count; i++)
        first[network->projections.items[i].from]++;
    for (size_t i = 0; i < network->populations.count; i++)
        first[i + 1] += first[i];
    for (size_t i = network->projections.count; i-- > 0;)
        check->outgoing[--first[network->projections.items[i].from]] = (uint32_t)i;
}

bool verify_within(const spk_image *image, const spk_network *network, size_t resident_bytes,
                   const spk_job *job, spk_error *err)
{
    if (image->summary.cores > MOST_VERIFIED_CORES)
        return fail_input(err, "%u cores are over verify's limit of %d", image->summary.cores,
                          MOST_VERIFIED_CORES);
    verifier check = {.image = image, .network = network, .job = job, .resident_bytes = resident_bytes};
    check.network_index = POOL_NEW(&check.memory, uint32_t, image->summary.populations);
    check.homes = POOL_NEW(&check.memory, uint32_t, network->neuron_count);
    check.first_outgoing = POOL_NEW(&check.memory, uint32_t, network->populations.count + 1);
    check.outgoing = POOL_NEW(&check.memory, uint32_t, network->projections.count);
    bool same = check.memory.failed ? fail_memory(err) : match_populations(&check, err);
    if (same) {
        index_projections(&check);
        same = verify_neurons(&check, err) && verify_synapses(&check, err);
    }
    pool_free(&check.memory);
    return same;
}

bool spk_image_verify(const spk_image *image, const spk_network *network, const spk_job *job, spk_error *err)
{
    return verify_within(image, network, RESIDENT_BYTES, job, err);
}
