#include "support/same_network.h"

#include <string.h>

#include "network/network.h"

static bool same_items(const void *a, const void *b, size_t count, size_t size)
{
    return a && b ? memcmp(a, b, count * size) == 0 : a == b;
}

static bool same_parameter(const parameter *a, const parameter *b)
{
    return a->count == b->count && same_items(a->values, b->values, a->count, sizeof *a->values);
}

static bool same_neurons(const population *a, const population *b)
{
    return a->soft_reset == b->soft_reset && same_parameter(&a->threshold, &b->threshold) &&
           same_parameter(&a->current_decay, &b->current_decay) &&
           same_parameter(&a->voltage_decay, &b->voltage_decay) &&
           same_parameter(&a->refractory, &b->refractory) && same_parameter(&a->bias, &b->bias) &&
           same_parameter(&a->bias_exp, &b->bias_exp);
}

static bool same_population(const population *a, const population *b)
{
    bool same = strcmp(a->name, b->name) == 0 &&
                same_items(a->shape, b->shape, SPK_MAX_RANK, sizeof *a->shape) &&
                a->channels_first == b->channels_first && a->host == b->host &&
                (a->host || same_neurons(a, b)) && a->rate_count == b->rate_count &&
                same_items(a->rates, b->rates, a->rate_count, sizeof *a->rates) && !a->names == !b->names;
    for (spk_attribute which = 0; same && which < SPK_ATTRIBUTE_COUNT; which++) {
        spk_values own = a->attributes[which], other = b->attributes[which];
        same = own.count == other.count && same_items(own.values, other.values, own.count, sizeof(float));
    }
    for (uint32_t i = 0; same && a->names && i < a->size; i++)
        same = strcmp(a->names[i], b->names[i]) == 0;
    return same;
}

static bool same_projection(const projection *a, const projection *b, uint32_t sources)
{
    return a->type == b->type && a->from == b->from && a->to == b->to && a->weight_count == b->weight_count &&
           a->max_delay == b->max_delay && a->groups == b->groups &&
           same_items(&a->y, &b->y, 1, sizeof a->y) && same_items(&a->x, &b->x, 1, sizeof a->x) &&
           same_items(a->weights, b->weights, a->weight_count, sizeof *a->weights) &&
           same_items(a->delays, b->delays, a->weight_count, sizeof *a->delays) &&
           same_items(a->post, b->post, a->weight_count, sizeof *a->post) &&
           same_items(a->row_start, b->row_start, sources + 1, sizeof *a->row_start);
}

bool same_network(const spk_network *a, const spk_network *b)
{
    bool same = strcmp(a->name, b->name) == 0 && a->populations.count == b->populations.count &&
                a->projections.count == b->projections.count && a->step_ms == b->step_ms &&
                a->seed == b->seed;
    for (size_t i = 0; same && i < a->populations.count; i++)
        same = same_population(&a->populations.items[i], &b->populations.items[i]);
    for (size_t i = 0; same && i < a->projections.count; i++) {
        const projection *proj = &a->projections.items[i];
        same = same_projection(proj, &b->projections.items[i], a->populations.items[proj->from].size);
    }
    return same;
}
