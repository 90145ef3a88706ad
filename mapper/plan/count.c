#include "mapper/plan/count.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/intern.h"
#include "base/job.h"
#include "chip/timing.h"
#include "mapper/plan/fixed.h"
#include "mapper/plan/list_words.h"
#include "mapper/plan/ways.h"

enum { MOST_ROUNDS = 4, SPIKE = 1 << 16 };
/* Senders cannot know each other's choices, so each round aims this much further below a limit. */
static const double OVERSHOOT = 0.01;
/* Padding has a price even where memory is ample. */
static const double LEAST_WORD_PRICE = 0.05;

/* Margins on the words of groups, with which few cores prove too full when they are built. A group is padded
 * to its longest list, whose estimate is less sure than a sum, most of all for sparse lists. */
static const double DENSE_MARGIN = 0.01, SPARSE_MARGIN = 0.03;
/* Where only a few senders must group, each may spend up to this many fair shares of the spare memory. */
static const double MOST_SHARES = 8;
static const double HOPELESS_LOAD = 1.1;
/* Groups that save less than this share of the slots are not worth the messages that they add. */
static const double FUTILE_SAVING = 0.03;
/* This share of the axon numbers that pop16 can name is divided among the senders as quotas. */
static const double POP16_SHARE = 0.85;

/* What arrives at one core. */
typedef struct arrivals {
    uint64_t group_words, discrete_words, messages, groups_hash;
    uint64_t spikes; /* in units of 1 / SPIKE, so that no sum depends on its order */
    uint32_t group_axons, pop16_axons, discrete_lists;
} arrivals;

typedef struct worker_state {
    way_finder finder;
    arrivals *arrived; /* by core */
    intern_table seen;
    bool changed;
    char own_cache_line[64];
} worker_state;

typedef struct counting {
    plan *of;
    fanout *sent;
    pool memory;
    worker_state *workers;
    arrivals *arrived;   /* by core */
    receiver *receivers; /* by core */
    double *fixed_slots; /* by sender: those of the groups that kernels have fixed */
    row_list *discrete;  /* by core */
    size_t *discrete_end;
    double sparse_share; /* of the rows' synapses */
} counting;

/* Returns the group's slots, and adds its messages in a mean step to `sent`. */
static uint32_t tally_group(const counting *work, worker_state *own, const sender *from,
                            const row_source *first, uint64_t *sent)
{
    bool alone = first->type == SPK_DISCRETE;
    spk_axon_type type = alone ? lone_axon_type(work->of->shared->chip) : first->type;
    uint32_t count = alone ? first->list_count : union_of_group(&own->finder.all, first), slots = 0;
    const row_list *lists = alone ? first->lists : own->finder.all.lists;
    uint64_t hash = first->type;
    for (uint32_t i = 0; !alone && i < first->members; i++)
        hash = hash_mix(hash, first[i].neuron);
    uint32_t chip = from->core == NONE ? NONE : plan_chip(work->of, from->core);
    uint64_t spikes = 0;
    for (uint32_t i = 0; i < first->members; i++)
        spikes += (uint64_t)(SPIKE * first[i].rate);
    for (const row_list *list = lists; list < lists + count; list++) {
        arrivals *at = &own->arrived[list->core];
        uint32_t axons = list_axons(*list);
        slots += axons * axon_slots(type, work->receivers[list->core].chip != chip);
        at->messages += (uint64_t)axons * first->members;
        at->spikes += axons * spikes;
        *sent += axons * spikes;
        if (alone) {
            at->discrete_lists++;
            at->discrete_words += list->words;
            continue;
        }
        at->group_words += (uint64_t)list->words * first->members;
        at->group_axons += axons;
        at->pop16_axons += first->type == SPK_POP16 ? axons : 0;
        at->groups_hash += hash;
    }
    return slots;
}

static bool tally_sender(void *context, size_t index, int worker, spk_error *err)
{
    (void)err;
    const counting *work = context;
    const sender *from = &work->sent->senders.items[index];
    const row_source *sources = work->sent->sources.items + from->first;
    double slots[2] = {0};
    uint64_t sent = 0;
    for (uint32_t i = 0; i < from->count; i += sources[i].members)
        slots[i >= from->free_count] += tally_group(work, &work->workers[worker], from, &sources[i], &sent);
    work->fixed_slots[index] = slots[1];
    if (from->core != NONE) {
        usage *rows = &work->of->cores.items[from->core].rows;
        work->of->cores.items[from->core].row_messages = (double)sent / SPIKE;
        rows->of[SPK_OUTPUT_SLOTS] = slots[0] + slots[1];
        rows->of[SENDING] = sending_cost(&work->of->shared->chip->ns, 0, 0, (double)sent / SPIKE);
    }
    return true;
}

static void gather_arrivals(counting *work)
{
    for (size_t core = 0; core < work->of->cores.count; core++) {
        arrivals sum = {0};
        for (int i = 0; i < work->of->shared->space_count; i++) {
            arrivals *more = &work->workers[i].arrived[core];
            sum = (arrivals){sum.group_words + more->group_words, sum.discrete_words + more->discrete_words,
                             sum.messages + more->messages,       sum.groups_hash + more->groups_hash,
                             sum.spikes + more->spikes,           sum.group_axons + more->group_axons,
                             sum.pop16_axons + more->pop16_axons, sum.discrete_lists + more->discrete_lists};
            *more = (arrivals){0};
        }
        work->arrived[core] = sum;
    }
}

static bool sort_discrete_lists(counting *work)
{
    size_t total = 0;
    for (size_t core = 0; core < work->of->cores.count; total += work->arrived[core++].discrete_lists)
        work->discrete_end[core] = total;
    if (!work->discrete && !(work->discrete = pool_resize(&work->memory, NULL, total, sizeof(row_list))))
        return false;
    const row_source *end = VEC_END(&work->sent->sources);
    for (const row_source *source = work->sent->sources.items; source != end; source += source->members)
        for (uint32_t i = 0; source->type == SPK_DISCRETE && i < source->list_count; i++)
            work->discrete[work->discrete_end[source->lists[i].core]++] = source->lists[i];
    return true;
}

static bool sum_receiver(void *context, size_t core, int worker, spk_error *err)
{
    const counting *work = context;
    worker_state *own = &work->workers[worker];
    const arrivals *at = &work->arrived[core];
    pool *memory = &own->finder.memory;
    uint64_t words = 0, axons = 0;
    intern_clear(&own->seen);
    /* In a sparse table most keys take one probe. */
    while (own->seen.capacity < 4 * (size_t)at->discrete_lists)
        if (!intern_grow(&own->seen, memory))
            return fail_memory(err);
    const row_list *end = work->discrete + work->discrete_end[core];
    for (const row_list *list = end - at->discrete_lists; list < end; list++) {
        if (!intern_is_new(&own->seen, memory, (uint64_t)list->key << 2 | 1))
            continue;
        axons += list_axons(*list);
        words += !list->single || intern_is_new(&own->seen, memory, (uint64_t)(list->key >> 8) << 2 | 2)
                     ? list->words
                     : 0;
    }
    core_plan *planned = &work->of->cores.items[core];
    planned->rows.messages = (double)at->messages;
    planned->rows.of[RECEIVING] = receiving_cost(&work->of->shared->chip->ns, (double)at->spikes / SPIKE, 0);
    double margin = DENSE_MARGIN + work->sparse_share * (SPARSE_MARGIN - DENSE_MARGIN);
    planned->rows.of[SPK_WORDS] = (double)words + (1 + margin) * (double)at->group_words;
    planned->rows.of[SPK_INPUT_AXONS] = (double)(axons + at->group_axons);
    receiver *to = &work->receivers[core];
    to->word_share = at->discrete_lists ? (float)words / (float)at->discrete_words : 1;
    to->axon_share = at->discrete_lists ? (float)axons / (float)at->discrete_lists : 1;
    plan_sum_core(work->of, planned);
    return !memory->failed || fail_memory(err);
}

/* Quotas are fair shares, and can add up to too many on some core. Then the groups that come too late for it
 * lose their type, and their senders' quotas shrink to what they have. Returns whether any did. */
static bool ration_pop16(counting *work)
{
    const spk_chip *chip = work->of->shared->chip;
    bool needed = false, any_denied = false;
    for (size_t core = 0; core < work->of->cores.count; core++) {
        needed |= work->arrived[core].pop16_axons > POP16_AXONS && lone_axon_type(chip) != SPK_POP16;
        work->arrived[core].pop16_axons = 0;
    }
    list_union *all = &work->workers->finder.all;
    for (sender *from = work->sent->senders.items;
         needed && from < work->sent->senders.items + work->sent->senders.count; from++) {
        row_source *first = work->sent->sources.items + from->first, *end = first + from->free_count;
        uint32_t granted = 0;
        bool denied = false;
        for (; first < end; first += first->members) {
            uint32_t count = first->type == SPK_POP16 ? union_of_group(all, first) : 0;
            for (uint32_t i = 0; i < count; i++)
                if (work->arrived[all->lists[i].core].pop16_axons + list_axons(all->lists[i]) > POP16_AXONS)
                    group_without_quota(chip, first);
            denied |= count && first->type != SPK_POP16;
            for (uint32_t i = 0; first->type == SPK_POP16 && i < count; i++, granted++)
                work->arrived[all->lists[i].core].pop16_axons += list_axons(all->lists[i]);
        }
        from->most_pop16 = denied ? granted : from->most_pop16;
        any_denied |= denied;
    }
    return any_denied;
}

static bool tally(counting *work, spk_error *err)
{
    const spk_job *job = work->of->shared->job;
    do {
        if (!job_for_each(job, "count", work->sent->senders.count, tally_sender, work, err))
            return false;
        gather_arrivals(work);
    } while (ration_pop16(work));
    return (sort_discrete_lists(work) || fail_memory(err)) &&
           job_for_each(job, "count", work->of->cores.count, sum_receiver, work, err);
}

/* Tells the senders how each core stands. Returns whether any is short of axons or slots. */
static bool brief_senders(counting *work, int round)
{
    const plan *of = work->of;
    double short_cores = 0;
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        if (core->rows.messages > 0 && core_load(of, core, SPK_INPUT_AXONS) > 1)
            short_cores += (double)of->cores.count / MOST_SHARES;
        short_cores += core->rows.of[SPK_OUTPUT_SLOTS] > 0 && core_load(of, core, SPK_OUTPUT_SLOTS) > 1;
    }
    double shares = round ? MAX(1, MIN(MOST_SHARES, (double)of->cores.count / (2 * short_cores))) : 1;
    for (size_t i = 0; i < of->cores.count; i++) {
        const core_plan *core = &of->cores.items[i];
        const arrivals *at = &work->arrived[i];
        receiver *to = &work->receivers[i];
        double aim = 1 - OVERSHOOT * (round + 1), words = MAX(core_load(of, core, SPK_WORDS), OVERSHOOT);
        double axons = core_load(of, core, SPK_INPUT_AXONS), crowd = MIN(words * words, 1);
        double spare = 1 + WORDS_IN_DOUBT / 2 - words;
        to->word_load = (float)(words / (words + spare * (spare > 0 ? shares : 1)));
        to->word_price = (float)(LEAST_WORD_PRICE + crowd * crowd);
        to->axons_kept = axons > 1 ? (float)(aim / axons) : 1;
        if (!round)
            to->pop16_quota = (float)(POP16_SHARE * POP16_AXONS / MAX(at->discrete_lists, 1));
    }
    return short_cores > 0;
}

static bool regroup_sender(void *context, size_t index, int worker, spk_error *err)
{
    const counting *work = context;
    worker_state *own = &work->workers[worker];
    const sender *from = &work->sent->senders.items[index];
    double slots = 0, capacity = work->of->shared->limit[SPK_OUTPUT_SLOTS];
    bool short_of_slots = false;
    if (from->core != NONE) {
        const core_plan *core = &work->of->cores.items[from->core];
        capacity = core->capacity[SPK_OUTPUT_SLOTS];
        short_of_slots = core->use.of[SPK_OUTPUT_SLOTS] > capacity;
        slots = capacity - core->use.of[SPK_OUTPUT_SLOTS] + core->rows.of[SPK_OUTPUT_SLOTS] -
                work->fixed_slots[index];
        if (work->of->groups.futile && core_is_pliable(core) && !core->region) {
            short_of_slots = false;
            slots = INFINITY;
        }
    }
    own->changed |= choose_ways(&own->finder, work->receivers, from, work->sent->sources.items + from->first,
                                slots, capacity, short_of_slots);
    return !own->finder.memory.failed || fail_memory(err);
}

static bool start_counting(counting *work)
{
    const wiring *wires = work->of->shared->wires;
    double sparse = 0, all = 1;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        sparse += (double)at->sparse_synapses;
        all += (double)(at->sparse_synapses + at->dense_synapses);
    }
    work->sparse_share = sparse / all;
    size_t cores = work->of->cores.count;
    work->workers = POOL_NEW(&work->memory, worker_state, (size_t)work->of->shared->space_count);
    work->arrived = POOL_NEW(&work->memory, arrivals, cores);
    work->receivers = POOL_NEW(&work->memory, receiver, cores);
    work->discrete_end = POOL_NEW(&work->memory, size_t, cores);
    work->fixed_slots = POOL_NEW(&work->memory, double, work->sent->senders.count);
    for (int i = 0; work->workers && i < work->of->shared->space_count; i++) {
        work->workers[i].arrived = POOL_NEW(&work->memory, arrivals, cores);
        work->workers[i].finder.chip = wires->chip;
        work->workers[i].finder.all = (list_union){POOL_NEW(&work->memory, uint32_t, cores),
                                                   POOL_NEW(&work->memory, row_list, cores), 0};
    }
    for (uint32_t core = 0; work->receivers && core < cores; core++) {
        work->receivers[core].chip = plan_chip(work->of, core);
        work->of->cores.items[core].rows = (usage){0};
    }
    return !work->memory.failed;
}

/* Later rounds only even out memory among the cores, which is no help if there is too little in all. */
static bool is_hopeless(const plan *of)
{
    usage total = plan_total(of);
    const double *limit = of->shared->limit;
    return total.of[SPK_WORDS] > HOPELESS_LOAD * limit[SPK_WORDS] * (double)of->cores.count;
}

/* Sets `groups` from what this count's groups saved and took. If axons or slots are still short in all,
 * only a saving of the scarcer counts. If that is slight, or memory is then half empty, groups cannot help,
 * and their cost is made prohibitive. */
static void learn_group_cost(plan *of, const usage *ungrouped)
{
    const double *limit = of->shared->limit, helpless = 100;
    usage total = plan_total(of);
    double taken[SUMMED], saved[SUMMED];
    for (int resource = 0; resource < SUMMED; resource++) {
        taken[resource] = total.of[resource] / limit[resource];
        saved[resource] = ungrouped->of[resource] / limit[resource] - taken[resource];
    }
    int scarcer = taken[SPK_INPUT_AXONS] > taken[SPK_OUTPUT_SLOTS] ? SPK_INPUT_AXONS : SPK_OUTPUT_SLOTS;
    bool lacking = taken[scarcer] > (double)of->cores.count;
    double links = lacking ? saved[scarcer] : MAX(saved[SPK_INPUT_AXONS], saved[SPK_OUTPUT_SLOTS]);
    double spent = -saved[SPK_WORDS];
    of->groups.futile |= lacking && scarcer == SPK_OUTPUT_SLOTS && links < FUTILE_SAVING * taken[scarcer];
    if (of->groups.futile || (lacking && taken[scarcer] > 2 * taken[SPK_WORDS]))
        of->groups.cost = helpless;
    else if (spent > 0 && (lacking || links > 0))
        of->groups.cost = MAX(of->groups.cost, spent / MAX(links, spent / helpless));
}

static bool settle_ways(counting *work, spk_error *err)
{
    if (!tally(work, err))
        return false;
    usage ungrouped = plan_total(work->of);
    for (int round = 0; round < MOST_ROUNDS && brief_senders(work, round); round++) {
        if (!job_for_each(work->of->shared->job, "count", work->sent->senders.count, regroup_sender, work,
                          err))
            return false;
        bool changed = false;
        for (int i = 0; i < work->of->shared->space_count; i++) {
            changed |= work->workers[i].changed;
            work->workers[i].changed = false;
        }
        if (!changed)
            break;
        if (!tally(work, err))
            return false;
        if (is_hopeless(work->of))
            break;
    }
    learn_group_cost(work->of, &ungrouped);
    return true;
}

static bool write_book(row_count *made, const counting *work)
{
    plan *of = work->of;
    fanout *sent = &made->sent;
    made->book = (address_book){of->pixel_atoms,
                                POOL_NEW(&sent->memory, way, of->shared->wires->network->neuron_count),
                                POOL_NEW(&sent->memory, uint32_t, sent->sources.count)};
    if (sent->memory.failed)
        return false;
    const row_source *sources = sent->sources.items;
    for (uint32_t first = 0; first < sent->sources.count; first += sources[first].members) {
        for (uint16_t atom = 0; sources[first].type != SPK_DISCRETE && atom < sources[first].members;
             atom++) {
            made->book.members[first + atom] = sources[first + atom].neuron;
            made->book.ways[sources[first + atom].neuron] =
                (way){first, sources[first].members, atom, sources[first].type};
        }
    }
    for (size_t i = 0; i < of->cores.count; i++) {
        core_plan *core = &of->cores.items[i];
        core->design = core->groups_hash == work->arrived[i].groups_hash ? core->design : NONE;
        core->groups_hash = work->arrived[i].groups_hash;
    }
    return true;
}

bool count_rows(row_count *made, plan *of, spk_error *err)
{
    pool_free(&made->sent.memory);
    counting work = {.of = of, .sent = &made->sent};
    bool counted = fixed_find_sites(of, err) && (of->words || word_table_fill(of, err)) &&
                   fanout_build(&made->sent, of, err) && (start_counting(&work) || fail_memory(err)) &&
                   settle_ways(&work, err) && (write_book(made, &work) || fail_memory(err));
    for (int i = 0; work.workers && i < of->shared->space_count; i++)
        pool_free(&work.workers[i].finder.memory);
    pool_free(&work.memory);
    return counted;
}
