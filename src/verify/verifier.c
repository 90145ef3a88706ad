#include "verify/verifier.h"

bool fail_at_neuron(const verifier *check, uint32_t neuron, const char *after, spk_error *err)
{
    const population *pop = check->network->populations.items;
    while (neuron >= pop->first + pop->size)
        pop++;
    neuron -= pop->first;
    if (pop->names)
        return fail_within(err, "\"%s\" neuron %u (\"%s\")%s", pop->name, neuron, pop->names[neuron], after);
    return fail_within(err, "\"%s\" neuron %u%s", pop->name, neuron, after);
}
