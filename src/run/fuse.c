#include "run/fuse.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "run/bank.h"
#include "run/load.h"

/* Rows may take so many times the memory of the lists. A kernel shares its lists, but could not its rows. */
enum { MOST_GROWTH = 2 };

typedef struct fuser {
    machine *chip;
    size_t lanes_left;
    VEC(fused_row) rows;
} fuser;

static const list_head *list_on(const machine *chip, const route *way, uint32_t atom)
{
    return (const list_head *)(chip->dendrites[way->target >> BASE_BITS].lists + message_on(way, atom).list);
}

/* Whether the list has no delay, and fills half of its core or more. A watched core needs wider sums. */
static bool is_dense(const machine *chip, const route *way, uint32_t atom)
{
    const uint32_t core = way->target >> BASE_BITS, lanes = chip->units[core].groups * LANES;
    const list_head *head = list_on(chip, way, atom);
    const weight_block *blocks = (const weight_block *)(head + 1);
    const single_synapse *singles = (const single_synapse *)(blocks + head->blocks);
    if (chip->dendrites[core].watched || !lanes || 2U * head->blocks * BLOCK_WIDTH < lanes)
        return false;
    uint32_t offsets = 0;
    for (uint32_t i = 0; i < head->blocks; i++)
        offsets |= blocks[i].offset;
    for (uint32_t i = 0; i < head->singles; i++)
        offsets |= singles[i].offset;
    return offsets >> chip->dendrites[core].row_bits == 0;
}

static void add_to_row(machine *chip, const fused_row *row, const route *way, uint32_t atom)
{
    unit *core = &chip->units[way->target >> BASE_BITS];
    uint16_t *weights = (uint16_t *)row->weights + (size_t)(core->first_group - row->first_group) * LANES;
    const uint32_t base = way->target % (1U << BASE_BITS), lanes = core->groups * LANES;
    const list_head *head = list_on(chip, way, atom);
    const weight_block *blocks = (const weight_block *)(head + 1);
    const single_synapse *singles = (const single_synapse *)(blocks + head->blocks);
    /* What lies past the core's last lane reaches no neuron. */
    for (const weight_block *block = blocks; block < blocks + head->blocks; block++)
        for (uint32_t i = 0, first = block->offset + base; i < BLOCK_WIDTH && first + i < lanes; i++)
            weights[first + i] += (uint16_t)block->weights[i];
    for (const single_synapse *single = singles; single < singles + head->singles; single++)
        if (single->offset + base < lanes)
            weights[single->offset + base] += (uint16_t)single->weight;
    core->takes_rows = true;
}

/* The groups that a row would span; none if it would be mostly empty. */
static fused_row plan_row(const machine *chip, const sender *neuron, const route *routes)
{
    uint32_t first = UINT32_MAX, end = 0, filled = 0;
    for (const route *way = routes; way < routes + neuron->route_count; way++) {
        const unit *core = &chip->units[way->target >> BASE_BITS];
        if (!is_dense(chip, way, neuron->atom))
            continue;
        first = MIN(first, core->first_group);
        end = MAX(end, core->first_group + core->groups);
        filled += core->groups;
    }
    return filled && 2 * filled >= end - first ? (fused_row){first, end - first, NULL} : (fused_row){0};
}

/* The routes that a neuron keeps become the messages that it sends on them. */
static bool fuse_unit(fuser *f, unit *from)
{
    machine *chip = f->chip;
    sender *first = chip->senders + (size_t)from->first_group * LANES,
           *end = first + (size_t)from->groups * LANES;
    VEC(message) kept = {0};
    for (sender *neuron = first; neuron < end; neuron++) {
        const route *routes = from->routes + neuron->first_route;
        fused_row row = plan_row(chip, neuron, routes);
        if (row.groups && (size_t)row.groups * LANES <= f->lanes_left) {
            f->lanes_left -= (size_t)row.groups * LANES;
            if (!(row.weights = machine_alloc(chip, (size_t)row.groups * LANES, sizeof(int16_t))) ||
                !VEC_PUSH(&chip->memory, &f->rows, row))
                return false;
        }
        size_t first_kept = kept.count;
        for (const route *way = routes; way < routes + neuron->route_count; way++) {
            if (row.weights && is_dense(chip, way, neuron->atom))
                add_to_row(chip, &row, way, neuron->atom);
            else if (!VEC_PUSH(&chip->memory, &kept, message_on(way, neuron->atom)))
                return false;
        }
        neuron->row = row.weights ? (uint32_t)f->rows.count : 0;
        neuron->first_route = (uint32_t)first_kept;
        neuron->route_count = (uint32_t)(kept.count - first_kept);
    }
    if (!VEC_RESERVE(&chip->memory, &kept, MESSAGE_BATCH))
        return false;
    from->messages = kept.items;
    return true;
}

/* Half the bytes often decide whether the rows fit the processor's cache. */
static bool narrow_rows(fuser *f)
{
    unsigned wide = 0;
    for (const fused_row *row = f->rows.items; row < VEC_END(&f->rows); row++)
        for (size_t i = 0; i < (size_t)row->groups * LANES; i++)
            wide |= (uint16_t)(((const uint16_t *)row->weights)[i] - INT8_MIN) > UINT8_MAX;
    for (const fused_row *row = f->rows.items; !wide && row < VEC_END(&f->rows); row++)
        for (size_t i = 0; i < (size_t)row->groups * LANES; i++)
            ((char *)row->weights)[i] = (char)((const int16_t *)row->weights)[i];
    return !wide;
}

bool machine_fuse(machine *chip, spk_error *err)
{
    fuser f = {.chip = chip};
    const size_t slots = (size_t)chip->group_count * LANES;
    if (!(chip->senders = machine_alloc(chip, slots, sizeof(sender))))
        return fail_memory(err);
    memcpy(chip->senders, chip->routed_senders, slots * sizeof(sender));
    for (uint32_t b = 0; b < chip->bank_count; b++)
        f.lanes_left += MOST_GROWTH * chip->banks[b].lists.count;
    for (uint32_t u = 0; u < chip->unit_count; u++)
        if (!fuse_unit(&f, &chip->units[u]))
            return fail_memory(err);
    chip->narrow_rows = narrow_rows(&f);
    chip->rows = f.rows.items;
    chip->row_count = (uint32_t)f.rows.count;
    return load_row_state(chip, err);
}
