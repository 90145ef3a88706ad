/* A classic encoder on a core's lists: 8 weight bits, each projection's exponent, the better sign mode. */
#include "base/error.h"
#include "chip/names.h"
#include "encoders/classic/classic.h"

static spk_format eight_bits(spk_sign sign, int exponent)
{
    return (spk_format){
        .sign = (uint8_t)sign, .weight_bits = MAX_WEIGHT_BITS, .weight_exp = (int8_t)exponent};
}

static bool holds(spk_sign sign, int exponent, demand needs)
{
    spk_format format = eight_bits(sign, exponent);
    needs.delays_ored = 0;
    return demand_within(needs, format_capacity(&format));
}

static bool holds_by_sign(int exponent, demand needs)
{
    demand positive = needs, negative = needs;
    positive.lowest = negative.highest = 0;
    return holds(SPK_EXCITATORY, exponent, positive) && holds(SPK_INHIBITORY, exponent, negative);
}

/* Prefers one that allows mixed signs, and then the nearest to 0, so that projections share formats. */
static bool find_exponent(demand needs, int8_t *exponent)
{
    static const int8_t order[] = {0, -1, 1, 2, 3, 4, 5, 6, 7};
    for (int mixed = 1; mixed >= 0; mixed--) {
        for (size_t i = 0; i < COUNT_OF(order); i++) {
            if (mixed ? holds(SPK_MIXED, order[i], needs) : holds_by_sign(order[i], needs)) {
                *exponent = order[i];
                return true;
            }
        }
    }
    return false;
}

bool check_classic_chip(spk_encoder encoder, const spk_chip *chip, spk_error *err)
{
    spk_compression own = classic_compression(encoder);
    return (chip_has_compression(chip, own) && chip_widest_weight(chip) == MAX_WEIGHT_BITS) ||
           fail_input(err,
                      "this one needs %s compression and 8-bit weights, and the chip has not both; the "
                      "optimal encoder takes any chip",
                      compression_name(own));
}

bool classic_exponent(const int16_t *weights, size_t count, int8_t *exponent, spk_error *err)
{
    demand needs = {0};
    for (size_t i = 0; i < count; i++)
        demand_add(&needs, weights[i], 0);
    if (find_exponent(needs, exponent))
        return true;
    size_t culprit = 0;
    int8_t unused;
    for (needs = (demand){0};; culprit++) {
        demand_add(&needs, weights[culprit], 0);
        if (!find_exponent(needs, &unused))
            break;
    }
    return fail_input(err,
                      "weights[%zu]: a classic encoder's 8 bits hold %d and the weights before it at no one "
                      "exponent; the optimal encoder holds any weight",
                      culprit, weights[culprit]);
}

/* The core's lists with one sign mode, and with or without their strides. */
typedef struct classic_run {
    const synapse_list *lists;
    size_t list_count;
    encoder_choice choice;
    unsigned delay_bits; /* of the lists that have delays */
    bool shared_sign, strided;
    pool memory;
    entry_table table;
    uint64_t words;
} classic_run;

/* The format for the first synapse. Shared signs give way to mixed ones, or the reverse, where only those
 * hold the weights. */
static spk_format format_for(const classic_run *run, const synapse *left, size_t count, unsigned stride)
{
    int8_t exponent = left->classic_exp;
    demand needs = {0};
    for (size_t i = 0; i < count; i++)
        if (left[i].classic_exp == exponent)
            demand_add(&needs, left[i].weight, left[i].delay);
    bool mixed = run->shared_sign ? !holds_by_sign(exponent, needs) : holds(SPK_MIXED, exponent, needs);
    spk_format format = eight_bits(mixed              ? SPK_MIXED
                                   : left->weight < 0 ? SPK_INHIBITORY
                                                      : SPK_EXCITATORY,
                                   exponent);
    format.delay_bits = (uint8_t)(needs.delays_ored ? run->delay_bits : 0);
    format.index_offset = (uint8_t)stride_remainder(left->compartment, stride);
    format.index_mult = (uint8_t)(stride - 1);
    return format;
}

/* Moves the synapses that suit the format to `taken`, one for each compartment. Returns their number. */
static size_t take_suited(const spk_format *format, synapse *left, size_t count, synapse *taken)
{
    size_t moved = 0;
    for (size_t i = 0; i < count; i++) {
        synapse s = left[i];
        if (s.classic_exp == format->weight_exp &&
            stride_remainder(s.compartment, format_stride(format)) == format->index_offset &&
            (format->sign == SPK_MIXED || (s.weight < 0) == (format->sign == SPK_INHIBITORY)) &&
            (!moved || s.compartment != taken[moved - 1].compartment))
            taken[moved++] = s;
        else
            left[i - moved] = s;
    }
    return moved;
}

static bool cut_list(classic_run *run, synapse_list list, synapse *left, synapse *taken)
{
    if (!VEC_RESERVE(&run->memory, &run->table.entries, list.count))
        return false;
    if (list.count)
        memcpy(left, list.synapses, list.count * sizeof *left);
    for (size_t count = list.count; count;) {
        classic_rule rule = {run->choice.encoder, SPK_MAX_ENTRY_SYNAPSES,
                             format_for(run, left, count, run->strided ? list.stride : 1), false};
        size_t moved = take_suited(&rule.format, left, count, taken);
        run->table.entries.count +=
            classic_cut(&rule, taken, moved, run->table.entries.items + run->table.entries.count);
        taken += moved;
        count -= moved;
    }
    return entry_table_end_list(&run->table, &run->memory);
}

static bool cut_lists(classic_run *run)
{
    size_t total = 0, longest = 0;
    unsigned delay = 0;
    for (const synapse_list *list = run->lists; list < run->lists + run->list_count; list++) {
        total += list->count;
        longest = MAX(longest, list->count);
        for (uint32_t i = 0; i < list->count; i++)
            delay = MAX(delay, list->synapses[i].delay);
    }
    run->delay_bits = core_delay_bits(delay);
    synapse *left = POOL_NEW(&run->memory, synapse, longest), *taken = POOL_NEW(&run->memory, synapse, total);
    if (run->memory.failed)
        return false;
    for (size_t i = 0; i < run->list_count; taken += run->lists[i++].count)
        if (!cut_list(run, run->lists[i], left, taken))
            return false;
    return true;
}

static bool encode_run(classic_run *run, spk_error *err)
{
    if (!cut_lists(run))
        return fail_memory(err);
    if (!merge_formats(run->table.entries.items, run->table.entries.count, run->choice.max_formats, err))
        return false;
    run->words = entry_table_words(&run->table);
    return true;
}

bool classic_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, entry_sink sink,
                         spk_error *err)
{
    bool has_strides = false;
    for (size_t i = 0; i < count; i++)
        has_strides |= lists[i].stride > 1;
    classic_run best = {.words = UINT64_MAX};
    spk_error failure = {SPK_OK, ""};
    for (int way = 0; way < (has_strides ? 4 : 2) && failure.status != SPK_NO_MEMORY; way++) {
        classic_run run = {lists, count, choice, .shared_sign = way & 1, .strided = way & 2};
        if (encode_run(&run, &failure) && run.words < best.words) {
            classic_run beaten = best;
            best = run;
            run = beaten;
        }
        pool_free(&run.memory);
    }
    bool done = best.words < UINT64_MAX && failure.status != SPK_NO_MEMORY;
    if (done)
        done = entry_table_pour(&best.table, sink) || fail_memory(err);
    else if (err)
        *err = failure;
    pool_free(&best.memory);
    return done;
}
