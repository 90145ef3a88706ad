#include "draw/rule.h"

#include <float.h>

#include "base/error.h"
#include "base/job.h"
#include "draw/stream.h"
#include "draw/trials.h"

enum { ROWS_PER_TASK = 64, SAMPLED_ROWS = 16 };

#define NO_NEURON UINT32_MAX

const char *const rule_names[] = {[SPK_RULE_PROBABILITY] = "probability",
                                  [SPK_RULE_IN_DEGREE] = "in_degree",
                                  [SPK_RULE_OUT_DEGREE] = "out_degree",
                                  [SPK_RULE_TOTAL] = "total",
                                  NULL};

typedef struct edge_table {
    const edge_draw *draw;
    uint64_t *starts;      /* by row; until they are summed, each row's count stands one place later */
    int32_t *own, *chosen; /* by edge: its row, and what that drew; NULL while rows are counted */
    uint64_t *taken;       /* by worker, a bit for each choice; 0 between rows */
} edge_table;

static bool depends_on_distance(const spk_rule *rule)
{
    return rule->falloff != SPK_FALLOFF_NONE || rule->max_distance;
}

static bool is_length(double value)
{
    return value >= 0 && value <= FLT_MAX;
}

static bool check_distance_keys(const spk_rule *rule, spk_error *err)
{
    if ((unsigned)rule->falloff > SPK_FALLOFF_EXPONENTIAL)
        return fail_input(err, "falloff: %d is not an spk_falloff", (int)rule->falloff);
    if (rule->falloff && !(is_length(rule->falloff_length) && rule->falloff_length > 0))
        return fail_input(err, "falloff: %g is not a length over 0", rule->falloff_length);
    if (!is_length(rule->max_distance))
        return fail_input(err, "max_distance: %g is not a length", rule->max_distance);
    for (int axis = 0; axis < SPK_MAX_DIMENSIONS; axis++) {
        if (!is_length(rule->period[axis]))
            return fail_input(err, "period: %g is not a length", rule->period[axis]);
        if (rule->period[axis] && !depends_on_distance(rule))
            return fail_input(err, "period: has no effect without \"falloff\" or \"max_distance\"");
    }
    return !depends_on_distance(rule) || (rule->type == SPK_RULE_PROBABILITY && !rule->with_replacement) ||
           fail_input(err, "%s: only a probability without replacement can depend on distance",
                      rule->falloff ? "falloff" : "max_distance");
}

/* With replacement it is the chance of at least one synapse, as in Potjans and Diesmann's equation 1. */
static bool start_probability(edge_draw *draw, double *edges, spk_error *err)
{
    double chance = draw->rule.amount, pairs = (double)draw->rows * draw->choices;
    if (!(chance >= 0 && chance <= 1))
        return fail_input(err, "%g is outside 0 to 1", chance);
    *edges = chance * pairs;
    if (!draw->rule.with_replacement)
        return true;
    if (chance == 1)
        return fail_input(err, "no number of draws with replacement makes every pair certain");
    draw->rule.type = SPK_RULE_TOTAL;
    *edges = draw->rule.amount = rint(pairs > 1 ? log1p(-chance) / log1p(-1 / pairs) : *edges);
    return true;
}

static bool start_count(const edge_draw *draw, double *edges, spk_error *err)
{
    const spk_rule *rule = &draw->rule;
    bool total = rule->type == SPK_RULE_TOTAL;
    double most = total ? (double)draw->rows * draw->choices : draw->choices;
    if (!(rule->amount >= 0 && rule->amount == floor(rule->amount)))
        return fail_input(err, "%g is not a whole number of synapses", rule->amount);
    if (rule->amount > most && (!rule->with_replacement || !most))
        return fail_input(err, "%.15g is more than the %.15g %s to choose from%s", rule->amount, most,
                          total                              ? "pairs"
                          : rule->type == SPK_RULE_IN_DEGREE ? "sources"
                                                             : "targets",
                          most ? "; give \"with_replacement\": true to let a pair repeat" : "");
    *edges = total ? rule->amount : rule->amount * draw->rows;
    return true;
}

/* `found` may be NULL. The same row gives the same targets each time. */
static uint32_t draw_by_chance(const edge_draw *draw, uint32_t row, int32_t *found)
{
    rng generator = stream_generator(draw->stream, row);
    uint32_t skipped = draw->skips_own ? row : NO_NEURON, count = 0;
    if (draw->rule.amount == 0)
        return 0;
    if (draw->tree.count)
        return target_tree_draw(&draw->tree, place_of_neuron(draw->sources, row), skipped, &generator, found);
    trials run = trials_of(0, draw->choices, draw->rule.amount);
    for (uint32_t choice; trials_next(&run, &generator, &choice); count++)
        if (found)
            found[count] = (int32_t)(choice + (choice >= skipped));
    return count;
}

static bool start_tree(edge_draw *draw, const places *to, double *edges, spk_error *err)
{
    if (!places_check_alike(draw->sources, to, err))
        return fail_within(err, "%s: ", draw->rule.falloff ? "falloff" : "max_distance");
    if (!target_tree_build(&draw->tree, &draw->rule, to, &draw->memory, err))
        return false;
    rng generator = stream_generator(draw->stream, NO_NEURON);
    *edges = 0;
    for (int i = 0; i < SAMPLED_ROWS; i++)
        *edges +=
            (double)draw_by_chance(draw, rng_below(&generator, draw->rows), NULL) * draw->rows / SAMPLED_ROWS;
    return true;
}

static bool check_edge_count(const char *key, double edges, spk_error *err)
{
    return edges <= MAX_PROJECTION_WEIGHTS ||
           fail_input(err, "%s: about %.3g synapses are over the limit of %d in a projection", key, edges,
                      MAX_PROJECTION_WEIGHTS);
}

bool edge_draw_start(edge_draw *draw, const spk_rule *rule, const places *from, const places *to,
                     uint64_t stream, spk_error *err)
{
    bool by_target = rule->type == SPK_RULE_IN_DEGREE, skips_own = rule->no_self_connections && from == to;
    *draw = (edge_draw){.rule = *rule,
                        .stream = stream,
                        .sources = from,
                        .rows = (by_target ? to : from)->pop->size,
                        .choices = (by_target ? from : to)->pop->size - skips_own,
                        .skips_own = skips_own};
    if ((unsigned)rule->type > SPK_RULE_TOTAL)
        return fail_input(err, "rule: %d is not an spk_rule_type", (int)rule->type);
    if (!check_distance_keys(rule, err))
        return false;
    double edges = 0;
    if (!(rule->type == SPK_RULE_PROBABILITY ? start_probability(draw, &edges, err)
                                             : start_count(draw, &edges, err)))
        return fail_within(err, "%s: ", rule_names[rule->type]);
    if ((depends_on_distance(rule) && !start_tree(draw, to, &edges, err)) ||
        !check_edge_count(rule_names[rule->type], edges, err))
        return false;
    draw->expected_edges = (uint64_t)edges;
    return true;
}

/* Without replacement, Floyd's algorithm. */
static void draw_so_many(const edge_draw *draw, uint32_t row, uint32_t count, int32_t *found, uint64_t *taken)
{
    rng generator = stream_generator(draw->stream, row);
    bool distinct = !draw->rule.with_replacement;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t range = distinct ? draw->choices - count + i + 1 : draw->choices;
        uint32_t choice = rng_below(&generator, range);
        if (distinct && taken[choice / 64] >> choice % 64 & 1)
            choice = range - 1;
        taken[choice / 64] |= UINT64_C(1) << choice % 64;
        found[i] = (int32_t)choice;
    }
    for (uint32_t i = 0; i < count; i++) {
        taken[found[i] / 64] = 0;
        found[i] += draw->skips_own && (uint32_t)found[i] >= row;
    }
}

/* Deals the edges out one by one, to each row by its share of the pairs that can still be drawn. */
static void deal_total(const edge_draw *draw, uint64_t *counts)
{
    rng generator = stream_generator(draw->stream, NO_NEURON);
    for (uint64_t left = (uint64_t)draw->rule.amount; left;) {
        uint32_t row = rng_below(&generator, draw->rows);
        bool is_free = draw->rule.with_replacement || rng_below(&generator, draw->choices) >= counts[row];
        counts[row] += is_free;
        left -= is_free;
    }
}

/* With a cache line to spare, so that no two workers share one. */
static size_t taken_words(const edge_draw *draw)
{
    return draw->choices / 64 + 1 + 8;
}

static bool draw_rows(void *context, size_t task, int worker, spk_error *err)
{
    (void)err;
    const edge_table *table = context;
    const edge_draw *draw = table->draw;
    bool by_chance = draw->rule.type == SPK_RULE_PROBABILITY;
    uint32_t first = (uint32_t)task * ROWS_PER_TASK;
    for (uint32_t row = first; row < MIN(first + ROWS_PER_TASK, draw->rows); row++) {
        if (!table->chosen) {
            table->starts[row + 1] =
                by_chance ? draw_by_chance(draw, row, NULL) : (uint64_t)draw->rule.amount;
            continue;
        }
        uint64_t start = table->starts[row], end = table->starts[row + 1];
        if (by_chance)
            draw_by_chance(draw, row, table->chosen + start);
        else
            draw_so_many(draw, row, (uint32_t)(end - start), table->chosen + start,
                         table->taken + (size_t)worker * taken_words(draw));
        for (uint64_t edge = start; edge < end; edge++)
            table->own[edge] = (int32_t)row;
    }
    return true;
}

bool draw_edges(edge_draw *draw, spk_projection_spec *spec, pool *memory, const spk_job *job, spk_error *err)
{
    size_t tasks = divide_up(draw->rows, ROWS_PER_TASK);
    edge_table table = {.draw = draw,
                        .starts = POOL_NEW(&draw->memory, uint64_t, draw->rows + 1),
                        .taken =
                            POOL_NEW(&draw->memory, uint64_t, (size_t)job_threads(job) * taken_words(draw))};
    if (!table.starts || !table.taken)
        return fail_memory(err);
    if (draw->rule.type == SPK_RULE_TOTAL)
        deal_total(draw, table.starts + 1);
    else if (!job_for_each(job, "drawing", tasks, draw_rows, &table, err))
        return false;
    for (uint32_t row = 0; row < draw->rows; row++)
        table.starts[row + 1] += table.starts[row];
    uint64_t count = table.starts[draw->rows];
    if (!check_edge_count(rule_names[draw->rule.type], (double)count, err))
        return false;
    table.own = pool_resize(memory, NULL, count, sizeof *table.own);
    table.chosen = pool_resize(memory, NULL, count, sizeof *table.chosen);
    if (!table.own || !table.chosen)
        return fail_memory(err);
    bool by_target = draw->rule.type == SPK_RULE_IN_DEGREE;
    spec->pre = (spk_array){by_target ? table.chosen : table.own, SPK_INT32, 1, {count}};
    spec->post = (spk_array){by_target ? table.own : table.chosen, SPK_INT32, 1, {count}};
    spec->rule = NULL;
    return job_for_each(job, "drawing", tasks, draw_rows, &table, err);
}
