/* Who feeds a neuron: every axon into its core is followed, and its list searched. */
#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/decode.h"
#include "image/image.h"
#include "inspect/home.h"

typedef struct traced_synapse {
    uint32_t population, neuron;
    uint32_t sender; /* the index of its core or host block */
    uint32_t output_axon;
    uint16_t input_axon, atom, list_word, word, bit;
    int16_t weight;
    uint8_t delay;
} traced_synapse;

typedef struct traced_synapses {
    pool memory;
    VEC(traced_synapse) found;
} traced_synapses;

typedef struct source_trace {
    const neuron_home *home;
    traced_synapses *by_worker;
} source_trace;

/* `way` has the sender and the axons, and is completed for each synapse that is found. */
static bool search_list(const neuron_home *home, traced_synapse way, traced_synapses *result, spk_error *err)
{
    const spk_core *core = home->contents.core;
    const spk_input_axon *axon = &core->input_axons[way.input_axon];
    list_decoder decoder;
    decoded_entry entry;
    decoded_synapse synapses[SPK_MAX_ENTRY_SYNAPSES];
    bool sound = decode_start(&decoder, core, list_word(axon, way.atom), axon->length, err);
    way.list_word = list_word(axon, way.atom);
    while (sound && (sound = decode_entry(&decoder, &entry, synapses, err)) && entry.count) {
        for (uint32_t i = 0; i < entry.count; i++) {
            if (axon->base + synapses[i].compartment != home->neuron->compartment || synapses[i].weight == 0)
                continue;
            way.word = synapse_position(&entry, i) / WORD_BITS;
            way.bit = synapse_position(&entry, i) % WORD_BITS;
            way.weight = synapses[i].weight;
            way.delay = synapses[i].delay;
            if (!VEC_PUSH(&result->memory, &result->found, way))
                return fail_memory(err);
        }
    }
    return sound || fail_loading(home->image, home->contents.index, err);
}

static bool sends_to(const spk_core_info *sender, uint32_t target)
{
    for (uint32_t i = 0; i < sender->target_count; i++)
        if (sender->targets[i] == target)
            return true;
    return false;
}

static bool search_sender(void *context, size_t index, int worker, spk_error *err)
{
    const source_trace *state = context;
    const neuron_home *home = state->home;
    if (!sends_to(spk_image_core_info(home->image, (uint32_t)index), home->contents.index))
        return true;
    spk_core *sender = spk_image_load_core(home->image, (uint32_t)index, err);
    bool done = sender;
    for (uint32_t i = 0; done && i < sender->neuron_count; i++) {
        const spk_neuron *source = &sender->neurons[i];
        for (uint32_t a = source->first_axon; done && a < source->first_axon + source->axon_count; a++) {
            const spk_output_axon *axon = &sender->output_axons[a];
            if (axon->chip != home->contents.core->chip || axon->core != home->contents.core->core)
                continue;
            traced_synapse way = {.population = source->population,
                                  .neuron = source->neuron,
                                  .sender = (uint32_t)index,
                                  .output_axon = a,
                                  .input_axon = axon->axon,
                                  .atom = source->atom};
            done = search_list(home, way, &state->by_worker[worker], err);
        }
    }
    spk_core_free(sender);
    return done;
}

static int by_source(const void *left, const void *right)
{
    const traced_synapse *a = left, *b = right;
    const uint32_t pairs[][2] = {
        {a->population, b->population},   {a->neuron, b->neuron}, {a->sender, b->sender},
        {a->output_axon, b->output_axon}, {a->word, b->word},     {a->bit, b->bit}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

static bool find_feeds(const neuron_home *home, const spk_job *job, traced_synapses *all, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(home->image);
    int workers = job_threads(job);
    source_trace state = {home, POOL_NEW(&all->memory, traced_synapses, workers)};
    if (!state.by_worker)
        return fail_memory(err);
    bool done =
        job_for_each(job, "searching", summary->cores + summary->host_blocks, search_sender, &state, err);
    for (int worker = 0; worker < workers; worker++) {
        traced_synapses *own = &state.by_worker[worker];
        for (size_t i = 0; done && i < own->found.count; i++)
            done = VEC_PUSH(&all->memory, &all->found, own->found.items[i]) || fail_memory(err);
        pool_free(&own->memory);
    }
    if (done && all->found.count)
        qsort(all->found.items, all->found.count, sizeof(traced_synapse), by_source);
    return done;
}

static phrase sources_answer(const neuron_home *home, const traced_synapses *all)
{
    const traced_synapse *found = all->found.items;
    size_t sources = 0;
    for (size_t i = 0; i < all->found.count; i++)
        sources += i == 0 || found[i].population != found[i - 1].population ||
                   found[i].neuron != found[i - 1].neuron;
    phrase answer = home_phrase(home);
    phrase_add(&answer, ", and is fed by %s through %s.", counted(sources, "neuron").text,
               counted(all->found.count, "synapse").text);
    return answer;
}

static void write_feeds(writer *out, const spk_image *image, const traced_synapses *all)
{
    if (all->found.count)
        write_text(out,
                   "\n      from  output axon  input axon  atom   list   word  bit  weight  delay  source\n");
    for (size_t i = 0; i < all->found.count; i++) {
        const traced_synapse *way = &all->found.items[i];
        write_format(out, "%10s %12u %11u %5u %6u %6u %4u %7d %6u  %s\n",
                     spk_image_core_info(image, way->sender)->host ? "host"
                                                                   : core_label(image, way->sender).text,
                     way->output_axon, way->input_axon, way->atom, way->list_word, way->word, way->bit,
                     way->weight, way->delay, neuron_label(image, way->population, way->neuron).text);
    }
}

static void write_feeds_json(writer *out, const spk_image *image, const traced_synapses *all)
{
    write_text(out, ", \"sources\": [");
    for (size_t i = 0; i < all->found.count; i++) {
        const traced_synapse *way = &all->found.items[i];
        write_text(out, i ? ",\n{" : "\n{");
        write_json_members(
            out, json_put_site(neuron_json(image, way->population, way->neuron), image, way->sender));
        write_format(out,
                     ", \"output_axon\": %u, \"input_axon\": %u, \"atom\": %u, \"list\": %u, \"word\": %u, "
                     "\"bit\": %u, \"weight\": %d, \"delay\": %u}",
                     way->output_axon, way->input_axon, way->atom, way->list_word, way->word, way->bit,
                     way->weight, way->delay);
    }
    write_text(out, "]");
}

static void write_sources(writer *out, const neuron_home *home, const traced_synapses *all, unsigned style)
{
    bool json = style & SPK_SHOW_JSON;
    if (json)
        write_home_members(out, home, sources_answer(home, all));
    else
        write_line(out, sources_answer(home, all));
    if (!(style & SPK_SHOW_BRIEF))
        (json ? write_feeds_json : write_feeds)(out, home->image, all);
    write_text(out, json ? "}\n" : "");
}

bool spk_image_show_sources(const spk_image *image, uint32_t population, uint32_t neuron, unsigned style,
                            spk_sink sink, const spk_job *job, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    neuron_home home;
    traced_synapses all = {0};
    bool done = home_find(&home, image, population, neuron, err) && find_feeds(&home, job, &all, err);
    if (done)
        write_sources(&out, &home, &all, style);
    pool_free(&all.memory);
    contents_free(&home.contents);
    return done && writer_finish(&out, err);
}
