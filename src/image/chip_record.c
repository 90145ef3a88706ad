#include "image/chip_record.h"

#include "base/numbers.h"
#include "chip/description.h"

#define AT(field) offsetof(spk_chip, field)
static const size_t numbers[] = {AT(mesh_width),   AT(mesh_height), AT(cores_per_tile),
                                 AT(compressions), AT(weight_bits), AT(axon_types)};

enum { SITE_BYTES = 2 };

static void put_costs(byte_writer *out, event_table table)
{
    for (int event = 0; event < EVENT_COUNT; event++)
        put_real(out, table.of[event]);
}

static spk_event_costs get_costs(byte_reader *in)
{
    event_table table;
    for (int event = 0; event < EVENT_COUNT; event++)
        table.of[event] = get_real(in);
    return table.costs;
}

void put_chip(byte_writer *out, const spk_chip *chip)
{
    put_text(out, chip->name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(out, *(const uint32_t *)((const char *)chip + numbers[i]));
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        put_number(out, chip->capacity[resource]);
    put_costs(out, (event_table){chip->ns});
    put_costs(out, (event_table){chip->pj});
    put_number(out, chip->dead_core_count);
    for (uint32_t i = 0; i < chip->dead_core_count; i++) {
        put_number(out, chip->dead_cores[i].chip);
        put_number(out, chip->dead_cores[i].core);
    }
}

const spk_chip *get_chip(byte_reader *in, pool *owner)
{
    spk_chip chip = {.name = get_text(in)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *(uint32_t *)((char *)&chip + numbers[i]) = get_up_to(in, UINT32_MAX);
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        chip.capacity[resource] = get_up_to(in, UINT32_MAX);
    chip.ns = get_costs(in);
    chip.pj = get_costs(in);
    chip.dead_core_count = get_count(in, SITE_BYTES);
    spk_site *dead = POOL_NEW(owner, spk_site, chip.dead_core_count);
    for (uint32_t i = 0; dead && i < chip.dead_core_count; i++) {
        dead[i].chip = get_up_to(in, UINT32_MAX);
        dead[i].core = get_up_to(in, UINT32_MAX);
    }
    chip.dead_cores = dead;
    const spk_chip *copy = chip_copy(&chip, owner, NULL);
    pool_release(owner, dead);
    in->broken |= !copy;
    return copy ? copy : spk_chip_default();
}
