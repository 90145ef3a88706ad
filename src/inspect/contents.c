#include "inspect/contents.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/decode.h"

const char *bit_use_name(bit_use use)
{
    static const char *const names[BIT_USES] = {"weights", "indices", "delays", "headers", "padding"};
    return names[use];
}

bool contents_load(core_contents *contents, const spk_image *image, uint32_t index, spk_error *err)
{
    if (contents->core && contents->index == index)
        return true;
    contents_free(contents);
    const spk_core *core = contents->core = spk_image_load_core(image, index, err);
    if (!core)
        return false;
    contents->index = index;
    memset(contents->neuron_at, 0xff, sizeof contents->neuron_at);
    for (uint32_t i = 0; !core->host && i < core->neuron_count; i++)
        contents->neuron_at[core->neurons[i].compartment] = (uint16_t)i;
    return true;
}

void contents_free(core_contents *contents)
{
    spk_core_free(contents->core);
    pool_free(&contents->memory);
    *contents = (core_contents){0};
}

/* The reading of one core's memory. */
typedef struct memory_walk {
    core_contents *contents;
    /* By word: one more than the lowest axon that points at it. */
    uint16_t discrete_at[MOST_WORDS], population_at[MOST_WORDS];
    uint16_t passed[MOST_INPUT_AXONS]; /* the population axons that point before next_word, in order */
    uint32_t passed_count, next_word;
    /* By compartment; NULL where there is no neuron. */
    population_share *share_at[MOST_COMPARTMENTS];
    population_share *share; /* of the last neuron reached: it also takes the bits that reach none */
    population_share nobody;
} memory_walk;

static population_share *find_share(const core_contents *contents, uint32_t population)
{
    for (size_t i = contents->shares.count; i--;)
        if (contents->shares.items[i].population == population)
            return &contents->shares.items[i];
    return NULL;
}

static int by_most_neurons(const void *left, const void *right)
{
    const population_share *a = left, *b = right;
    if (a->neurons != b->neurons)
        return a->neurons > b->neurons ? -1 : 1;
    return a->population < b->population ? -1 : 1;
}

static bool start_shares(memory_walk *state)
{
    core_contents *contents = state->contents;
    const spk_core *core = contents->core;
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        uint32_t population = core->neurons[i].population;
        population_share *share = find_share(contents, population);
        if (share)
            share->neurons++;
        else if (!VEC_PUSH(&contents->memory, &contents->shares,
                           (population_share){.population = population, .neurons = 1}))
            return false;
    }
    state->share = &state->nobody;
    if (contents->shares.count) {
        qsort(contents->shares.items, contents->shares.count, sizeof(population_share), by_most_neurons);
        state->share = contents->shares.items;
    }
    for (uint32_t i = 0; i < core->neuron_count; i++)
        state->share_at[core->neurons[i].compartment] = find_share(contents, core->neurons[i].population);
    return true;
}

static void index_axons(memory_walk *state)
{
    const spk_core *core = state->contents->core;
    for (uint32_t i = core->input_axon_count; i--;) {
        const spk_input_axon *axon = &core->input_axons[i];
        if (axon->ptr < core->word_count && axon->length)
            (axon->type == SPK_DISCRETE ? state->discrete_at : state->population_at)[axon->ptr] = i + 1;
    }
}

static stored_list list_at(memory_walk *state, uint32_t word)
{
    const spk_input_axon *axons = state->contents->core->input_axons;
    for (; state->next_word <= word; state->next_word++)
        if (state->population_at[state->next_word])
            state->passed[state->passed_count++] = state->population_at[state->next_word] - 1;

    stored_list list = {.word = word, .axon = NO_AXON};
    if (state->discrete_at[word])
        list.axon = state->discrete_at[word] - 1;
    for (uint32_t i = state->passed_count; list.axon == NO_AXON && i--;) {
        const spk_input_axon *axon = &axons[state->passed[i]];
        uint32_t atom = (word - axon->ptr) / axon->length;
        if (list_word(axon, atom) == word && atom < (axon->type == SPK_POP16 ? POP16_ATOMS : POP32_ATOMS)) {
            list.axon = state->passed[i];
            list.atom = atom;
        }
    }
    if (list.axon != NO_AXON)
        list.base = axons[list.axon].base;
    return list;
}

static void charge_entry(memory_walk *state, const decoded_entry *entry, const decoded_synapse *synapses,
                         uint32_t base)
{
    const spk_format *format = entry->format;
    unsigned position = position_bits(format);
    for (uint32_t i = 0, first = 0; i <= entry->count; i++) {
        uint32_t compartment = i < entry->count ? base + synapses[i].compartment : MOST_COMPARTMENTS;
        population_share *share = compartment < MOST_COMPARTMENTS ? state->share_at[compartment] : NULL;
        if (i < entry->count && (!share || share == state->share))
            continue;
        state->share->bits[BITS_WEIGHTS] += (i - first) * format->weight_bits;
        state->share->bits[BITS_INDICES] += (i - first) * position;
        state->share->bits[BITS_DELAYS] += (i - first) * format->delay_bits;
        state->share = share ? share : state->share;
        first = i;
    }
    state->share->bits[BITS_INDICES] += format->compression == SPK_SPARSE ? 0 : format->index_bits;
    state->share->bits[BITS_HEADERS] += COUNT_BITS + FORMAT_ID_BITS;
}

/* Fills in the list's size and charges its bits. False if the words stop being a list before it ends. */
static bool read_list(memory_walk *state, stored_list *list)
{
    const spk_core *core = state->contents->core;
    list_decoder decoder;
    decoded_entry entry;
    decoded_synapse synapses[SPK_MAX_ENTRY_SYNAPSES];
    uint32_t bits = 0, room = MIN(core->word_count - list->word, (uint32_t)SPK_MAX_LIST_WORDS);
    bool sound = decode_start(&decoder, core, list->word, room, NULL);
    while (sound && (sound = decode_entry(&decoder, &entry, synapses, NULL)) && entry.count) {
        charge_entry(state, &entry, synapses, list->base);
        list->synapses += entry.count;
        bits += entry.bits;
    }
    list->words = MIN(divide_up(bits + COUNT_BITS, WORD_BITS), room);
    uint32_t closing = sound ? COUNT_BITS : 0;
    state->share->bits[BITS_HEADERS] += closing;
    state->share->bits[BITS_PADDING] += list->words * WORD_BITS - bits - closing;
    return sound;
}

static bool walk_memory(memory_walk *state)
{
    core_contents *contents = state->contents;
    const spk_core *core = contents->core;
    for (uint32_t word = 0; word < core->word_count;) {
        if (core->memory[word] == 0) {
            state->share->bits[BITS_PADDING] += WORD_BITS;
            word++;
            continue;
        }
        stored_list list = list_at(state, word);
        if (!read_list(state, &list) || list.synapses == 0)
            contents->unexplained_words += list.words;
        else if (VEC_PUSH(&contents->memory, &contents->lists, list))
            contents->synapses += list.synapses;
        else
            return false;
        word += list.words;
    }
    return true;
}

bool contents_find_lists(core_contents *contents, spk_error *err)
{
    memory_walk *state = POOL_NEW(&contents->memory, memory_walk, 1);
    if (!state)
        return fail_memory(err);
    state->contents = contents;
    index_axons(state);
    bool found = start_shares(state) && walk_memory(state);
    pool_release(&contents->memory, state);
    return found || fail_memory(err);
}
