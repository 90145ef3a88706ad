#include "map_options.h"

#include <stdlib.h>
#include <string.h>

#include "network_input.h"

typedef struct confinement {
    const char *name;
    int name_length;
    uint64_t chip, first_core, last_core;
} confinement;

bool read_chip(const call *args, spk_chip **chip, spk_error *err)
{
    const char *path = argument_text(args, "chip");
    *chip = path ? spk_chip_read(path, err) : NULL;
    return *chip || !path;
}

static confinement parse_confinement(const call *args, size_t index)
{
    const char *text = argument_text_at(args, "confine", index), *equals = strrchr(text, '=');
    confinement own = {text, equals ? (int)(equals - text) : 0, 0, SPK_ANY, SPK_ANY};
    const char *rest = equals ? parse_integer(equals + 1, &own.chip) : NULL;
    bool has_cores = rest && *rest == ':';
    if (has_cores) {
        rest = parse_integer(rest + 1, &own.first_core);
        own.last_core = own.first_core;
        rest = rest && *rest == '-' ? parse_integer(rest + 1, &own.last_core) : rest;
    }
    if (!rest || *rest || own.chip > UINT32_MAX || own.first_core > own.last_core ||
        (has_cores && own.last_core >= SPK_ANY))
        wrong_call(args, "--confine takes NAME=CHIP, NAME=CHIP:CORE or NAME=CHIP:FIRST-LAST, not \"%s\"",
                   text);
    return own;
}

static bool add_assignment_rows(map_request *request, const spk_home *rows, size_t count, spk_error *err)
{
    size_t *known = &request->options.assignment_count;
    spk_home *all = realloc(request->assignment, (*known + count + 1) * sizeof *all);
    if (!all)
        return fail(err, SPK_NO_MEMORY, "out of memory");
    memcpy(all + *known, rows, count * sizeof *all);
    request->options.assignment = request->assignment = all;
    *known += count;
    return true;
}

static bool add_table(map_request *request, const char *path, spk_error *err)
{
    size_t count;
    spk_home *rows = spk_assignment_read(request->network, request->chip, path, &count, err);
    bool added = rows && add_assignment_rows(request, rows, count, err);
    spk_assignment_free(rows);
    return added;
}

static bool add_confinement(map_request *request, confinement own, spk_error *err)
{
    spk_home row = {.neuron = SPK_ANY, .chip = (uint32_t)own.chip};
    for (spk_population_info info;; row.population++) {
        if (!spk_network_population(request->network, row.population, &info))
            return fail(err, SPK_BAD_INPUT, "--confine: there is no population \"%.*s\"", own.name_length,
                        own.name);
        if (!strncmp(info.name, own.name, (size_t)own.name_length) && !info.name[own.name_length])
            break;
    }
    for (uint64_t core = own.first_core; core <= own.last_core; core++) {
        row.core = (uint32_t)core;
        if (!spk_home_check(request->network, request->chip, row, err))
            return fail_in(err, "--confine");
        if (!add_assignment_rows(request, &row, 1, err))
            return false;
    }
    return true;
}

bool read_map_request(const call *args, map_request *request, spk_error *err)
{
    const char *rates = argument_text(args, "rates"), *table = argument_text(args, "assign");
    const size_t confinements = argument_count(args, "confine");
    for (size_t i = 0; i < confinements; i++)
        parse_confinement(args, i);
    request->options.max_cores = (uint32_t)argument_integer(args, "cores", 0);
    request->options.max_chips = (uint32_t)argument_integer(args, "chips", 0);
    bool read = read_chip(args, &request->chip, err) && (request->network = read_network(args, err)) &&
                (!rates || spk_network_read_rates(request->network, rates, err)) &&
                (!table || add_table(request, table, err));
    request->options.chip = request->chip;
    for (size_t i = 0; read && i < confinements; i++)
        read = add_confinement(request, parse_confinement(args, i), err);
    return read;
}

void free_map_request(map_request *request)
{
    spk_chip_free(request->chip);
    spk_network_free(request->network);
    free(request->assignment);
}
