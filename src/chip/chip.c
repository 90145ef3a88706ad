#include "chip/chip.h"

static const struct {
    const char *name;
    uint32_t limit;
} resources[SPK_RESOURCE_COUNT] = {
    [SPK_COMPARTMENTS] = {"compartments", SPK_MAX_COMPARTMENTS},
    [SPK_WORDS] = {"synapse memory", SPK_MAX_WORDS},
    [SPK_INPUT_AXONS] = {"input axons", SPK_MAX_INPUT_AXONS},
    [SPK_OUTPUT_SLOTS] = {"output slots", SPK_MAX_OUTPUT_SLOTS},
    [SPK_FORMATS] = {"synapse formats", SPK_MAX_FORMATS},
    [SPK_PROFILES] = {"neuron profiles", SPK_MAX_PROFILES},
    [SPK_THRESHOLDS] = {"thresholds", SPK_MAX_THRESHOLDS},
};

const char *spk_resource_name(spk_resource resource)
{
    return (unsigned)resource < SPK_RESOURCE_COUNT ? resources[resource].name : "unknown";
}

uint32_t resource_limit(spk_resource resource, unsigned delay_bits)
{
    return resource == SPK_COMPARTMENTS ? compartment_limit(delay_bits) : resources[resource].limit;
}
