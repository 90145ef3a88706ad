/* A network as a whole: its life, and what a caller may ask of it. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/suggest.h"
#include "network/build.h"

bool check_name(const char *name, spk_error *err)
{
    if (!name)
        return fail_input(err, ": missing");
    if (strlen(name) > MAX_NAME_BYTES)
        return fail_input(err, ": %zu bytes are over the limit of %d", strlen(name), MAX_NAME_BYTES);
    return is_utf8(name) || fail_input(err, ": \"%s\" is not UTF-8", name);
}

bool fail_in_list(const char *list, size_t index, spk_error *err)
{
    return fail_within(err, "%s[%zu]%s", list, index, err && err->status == SPK_NO_MEMORY ? ": " : ".");
}

spk_network *spk_network_create(const char *name, spk_error *err)
{
    if (name && !check_name(name, err)) {
        error_prefix(err, "name");
        return NULL;
    }
    spk_network *network = calloc(1, sizeof *network);
    if (network)
        network->name = pool_string(&network->memory, name ? name : "");
    if (!network || !network->name) {
        free(network);
        (void)fail_memory(err);
        return NULL;
    }
    return network;
}

void spk_network_free(spk_network *network)
{
    if (network)
        pool_free(&network->memory);
    free(network);
}

bool network_find_population(const spk_network *network, const char *name, uint32_t *index, spk_error *err)
{
    if (!name)
        return fail_input(err, "missing");
    const name_table *table = &network->population_names;
    *index = name_table_find(table, name, strlen(name));
    if (*index != NAME_ABSENT)
        return true;
    const char *near = nearest_word(name, table->names.items, table->names.count);
    if (near)
        return fail_input(err, "no population is named \"%s\"; did you mean \"%s\"?", name, near);
    return fail_input(err, "no population is named \"%s\"", name);
}

bool population_is_readout(const population *pop)
{
    return !pop->host && pop->threshold.count == 1 && pop->threshold.values[0] == MAX_THRESHOLD;
}

bool network_add_file(spk_network *network, const char *path, spk_error *err)
{
    if (name_table_find(&network->files, path, strlen(path)) != NAME_ABSENT)
        return true;
    char *copy = pool_string(&network->memory, path);
    return (copy && name_table_add(&network->memory, &network->files, copy)) || fail_memory(err);
}

void spk_network_describe(const spk_network *network, spk_network_info *info)
{
    *info = (spk_network_info){.name = network->name,
                               .populations = (uint32_t)network->populations.count,
                               .projections = (uint32_t)network->projections.count,
                               .neurons = network->neuron_count,
                               .file_count = (uint32_t)network->files.names.count,
                               .files = network->files.names.items,
                               .step_ms = network->step_ms,
                               .seed = network->seed};
}

bool spk_network_population(const spk_network *network, uint32_t index, spk_population_info *info)
{
    if (index >= network->populations.count)
        return false;
    const population *pop = &network->populations.items[index];
    *info = (spk_population_info){.name = pop->name,
                                  .size = pop->size,
                                  .rank = pop->rank,
                                  .channels_first = pop->channels_first,
                                  .host = pop->host,
                                  .names = (const char *const *)pop->names};
    memcpy(info->shape, pop->shape, sizeof info->shape);
    memcpy(info->attributes, pop->attributes, sizeof info->attributes);
    return true;
}

bool spk_network_projection(const spk_network *network, uint32_t index, spk_projection_info *info)
{
    if (index >= network->projections.count)
        return false;
    const projection *proj = &network->projections.items[index];
    *info = (spk_projection_info){proj->from, proj->to, proj->type, proj->weight_count, proj->max_delay};
    return true;
}
