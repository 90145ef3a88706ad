/* Joining the lists that a spike reaches into one row. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/board.h"
#include "run/axon_reader.h"
#include "run/poisson_sources.h"

/* Neurons that share their axons are joined together, since their lists lie side by side. */
enum { MOST_AT_ONCE = 32, LISTS_AHEAD = 24 };

typedef struct unpacked_row {
    direct_synapses synapses;
    VEC(counted_message) messages;
    size_t ends[MAX_SHARDS]; /* of each shard's synapses */
} unpacked_row;

/* One worker's. */
typedef struct workshop {
    axon_reader lists; /* whose memory also holds the unpacked rows */
    VEC(uint32_t) order;
    unpacked_row unpacked[MOST_AT_ONCE];
    VEC(char) bytes;
    pool kept; /* for the machine */
    uint64_t rows, synapses;
} workshop;

typedef struct joiner {
    loader *load;
    workshop *shops;
} joiner;

/* `batch` has the places of `count` neurons in the unit. */
static bool gather_shard(const machine *chip, workshop *shop, const uint32_t *batch, uint32_t count,
                         uint32_t shard_index, spk_error *err)
{
    axon_reader *lists = &shop->lists;
    const spk_neuron *neurons = lists->from->neurons;
    const uint32_t ahead = (1 + LISTS_AHEAD / count) * chip->shard_count; /* shards take the cores in turn */
    for (uint32_t a = neurons[*batch].first_axon, end = a + neurons[*batch].axon_count; a < end; a++) {
        const destination *to = &lists->destinations.items[a];
        for (uint32_t i = 0; to->shard == shard_index && i < count; i++) {
            const destination *coming = to + MIN(ahead, end - 1 - a);
            if (has_list(coming->core, &coming->axon, neurons[batch[i]].atom))
                __builtin_prefetch(coming->core->memory + list_word(&coming->axon, neurons[batch[i]].atom));
            unpacked_row *row = &shop->unpacked[i];
            if (!axon_reader_add_list(lists, batch[i], a, &row->synapses, err))
                return false;
            if (!VEC_PUSH(&lists->memory, &row->messages,
                          (counted_message){to->index, (uint16_t)lists->list.count, to->tile}))
                return fail_memory(err);
        }
    }
    for (unpacked_row *row = shop->unpacked; row < shop->unpacked + count; row++)
        row->ends[shard_index] = row->synapses.count;
    return true;
}

/* Packs the row for the machine, and empties it. */
static bool keep_row(const machine *chip, workshop *shop, unpacked_row *row, direct_sender *made,
                     spk_error *err)
{
    const uint32_t messages = (uint32_t)row->messages.count;
    const size_t most = footprint_bytes(messages) + row_bytes(row->synapses.count) +
                        chip->shard_count * (sizeof(uint32_t) + row_bytes(0));
    if (most > UINT32_MAX)
        return fail_input(err, "a spike reaches %zu synapses, more than a run takes", row->synapses.count) ||
               fail_in_unit(shop->lists.from, err);
    if (!VEC_RESERVE(&shop->lists.memory, &shop->bytes, most))
        return fail_memory(err);
    const size_t start =
        footprint_write((footprint *)shop->bytes.items, row->messages.items, messages, chip->direct->shape);
    uint32_t *ends = (uint32_t *)(shop->bytes.items + start);
    char *slices = (char *)(ends + chip->shard_count), *end = slices;
    for (size_t s = 0, first = 0; s < chip->shard_count; first = row->ends[s++]) {
        end = row_write(end, row->synapses.items + first, row->ends[s] - first, chip->direct->slots);
        ends[s] = (uint32_t)(end - slices);
    }
    char *kept = pool_resize(&shop->kept, NULL, (size_t)(end - shop->bytes.items), 1);
    if (!kept)
        return fail_memory(err);
    made->footprint = memcpy(kept, shop->bytes.items, (size_t)(end - shop->bytes.items));
    made->row = (const uint32_t *)(kept + start);
    shop->rows++;
    shop->synapses += row->synapses.count;
    row->synapses.count = row->messages.count = 0;
    return true;
}

/* A steady source has strips in place of a row. But where no spike goes by messages, it needs the row too,
 * for its injected spikes and its traffic. */
static bool needs_row(const machine *chip, const spk_neuron *neuron)
{
    const poisson_source *source = chip->sources ? chip->sources->of_population[neuron->population] : NULL;
    return neuron->axon_count && (chip->direct->for_all || (source && !source->steady));
}

static int compare_axons(const spk_neuron *a, const spk_neuron *b)
{
    return a->first_axon != b->first_axon ? COMPARE(a->first_axon, b->first_axon)
                                          : COMPARE(a->axon_count, b->axon_count);
}

static int compare_by_axons(const void *left, const void *right, void *core)
{
    const spk_neuron *neurons = ((const spk_core *)core)->neurons;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_axons(&neurons[a], &neurons[b]);
    return order ? order : COMPARE(a, b);
}

static direct_sender *sender_of(const machine *chip, const spk_neuron *neuron)
{
    return &chip->direct->senders[roster_id(&chip->roster, neuron->population, neuron->neuron)];
}

static bool join_batch(const machine *chip, workshop *shop, const uint32_t *batch, uint32_t count,
                       spk_error *err)
{
    for (uint32_t s = 0; s < chip->shard_count; s++)
        if (!gather_shard(chip, shop, batch, count, s, err))
            return false;
    for (uint32_t i = 0; i < count; i++)
        if (!keep_row(chip, shop, &shop->unpacked[i], sender_of(chip, &shop->lists.from->neurons[batch[i]]),
                      err))
            return false;
    return true;
}

static bool join_unit(void *context, size_t index, int worker, spk_error *err)
{
    const joiner *j = context;
    const machine *chip = j->load->chip;
    spk_core *core = j->load->cores[index];
    workshop *shop = &j->shops[worker];
    if (!VEC_RESERVE(&shop->lists.memory, &shop->order, core->neuron_count))
        return fail_memory(err);
    uint32_t *order = shop->order.items, total = 0;
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        sender_of(chip, &core->neurons[n])->unit = (uint32_t)index;
        if (needs_row(chip, &core->neurons[n]))
            order[total++] = n;
    }
    qsort_r(order, total, sizeof *order, compare_by_axons, core);
    bool done =
        !(total || chip->direct->for_all) || axon_reader_start(&shop->lists, j->load, (uint32_t)index, err);
    for (uint32_t first = 0, end = 1; done && first < total; end++) {
        if (end < MIN(total, first + MOST_AT_ONCE) &&
            compare_axons(&core->neurons[order[first]], &core->neurons[order[end]]) == 0)
            continue;
        done = join_batch(chip, shop, order + first, end - first, err);
        first = end;
    }
    return done;
}

static bool start_direct(const loader *load, bool for_all, spk_error *err)
{
    machine *chip = load->chip;
    if ((uint64_t)chip->group_count * LANES > MOST_DIRECT_SLOTS)
        return fail_input(err, "a run with Poisson sources takes at most %d compartments", MOST_DIRECT_SLOTS);
    direct *self = chip->direct = POOL_NEW(&chip->memory, direct, 1);
    if (!self)
        return fail_memory(err);
    *self = (direct){.for_all = for_all,
                     .slots = MAX(chip->group_count, 1) * LANES,
                     .shape = {chip->core_count, chip_tiles(spk_image_summary(load->image)->chip)},
                     .senders = POOL_NEW(&chip->memory, direct_sender, chip->roster.neuron_count),
                     .reached = POOL_NEW(&chip->memory, bool, chip->core_count),
                     .steady = POOL_NEW(&chip->memory, strip_list, chip->shard_count)};
    for (int parity = 0; parity < 2; parity++) {
        sender_list *lists = self->sent[parity] = machine_alloc(chip, chip->shard_count + 1, sizeof *lists);
        for (uint32_t s = 0; lists && s < chip->shard_count; s++)
            lists[s].ids = machine_alloc(chip, for_all ? chip->shards[s].neuron_count : 0, sizeof(uint32_t));
        if (lists && chip->sources)
            lists[chip->shard_count].ids =
                machine_alloc(chip, chip->sources->most_occasional, sizeof(uint32_t));
    }
    if (for_all) { /* the cores get no messages, and have no rings of their own to speak of */
        chip->traffic = POOL_NEW(&chip->memory, size_t, chip->shard_count * chip->shard_count);
        chip->dendrites = POOL_NEW(&chip->memory, dendrites, chip->core_count);
    }
    return !chip->memory.failed || fail_memory(err);
}

/* A row of the ring is emptied before the next spikes come, so delays up to d need d + 1 rows. */
static bool make_ring(const joiner *j, spk_error *err)
{
    machine *chip = j->load->chip;
    direct *self = chip->direct;
    uint64_t rows = 0, synapses = 0;
    for (const workshop *shop = j->shops; shop < j->shops + job_threads(j->load->job); shop++) {
        self->rows = MAX(self->rows, shop->lists.last_cell / self->slots + 1);
        rows += shop->rows;
        synapses += shop->synapses;
    }
    self->row_length = (double)synapses / (double)MAX(rows, 1);
    self->ring = machine_alloc(chip, (size_t)self->rows * self->slots, sizeof *self->ring);
    return self->ring || fail_memory(err);
}

bool load_direct(loader *load, bool for_all, spk_error *err)
{
    machine *chip = load->chip;
    const size_t workers = (size_t)job_threads(load->job);
    joiner j = {load, POOL_NEW(&load->scratch, workshop, workers)};
    if (!j.shops)
        return fail_memory(err);
    bool done = start_direct(load, for_all, err) &&
                job_for_each(load->job, "decode", chip->unit_count, join_unit, &j, err) &&
                (!chip->sources || load_strips(load, &j.shops->lists, err)) && make_ring(&j, err);
    for (size_t w = 0; w < workers; w++) {
        pool_adopt(&chip->memory, &j.shops[w].kept);
        pool_free(&j.shops[w].lists.memory);
    }
    return done;
}
