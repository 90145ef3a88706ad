/* Edge lists: one population, and a sparse projection onto itself. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/note.h"
#include "network/build.h"
#include "read/readers.h"
#include "table/table.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { SOURCE, TARGET, WEIGHT, DELAY, COLUMNS };

static const table_format edge_format = {
    .columns = {[SOURCE] = NAMES("source", "pre", "from", "src", "sourceid", "preid", "fromid", "presynaptic",
                                 "preneuron", "sourceneuron", "sourcenode", "fromnodeid", "prerootid",
                                 "preptrootid", "bodyidpre", "bodypre", "origin"),
                [TARGET] = NAMES("target", "post", "to", "dst", "targetid", "postid", "toid", "postsynaptic",
                                 "postneuron", "targetneuron", "targetnode", "tonodeid", "postrootid",
                                 "postptrootid", "bodyidpost", "bodypost", "dest", "destination"),
                [WEIGHT] = NAMES("weight", "weights", "w", "strength", "syncount", "synapses", "count"),
                [DELAY] = NAMES("delay", "delays", "delaysteps")},
    .count = COLUMNS,
    .required = WEIGHT,
    .header_optional = true};

typedef struct edge_reader {
    pool memory;
    bool quantise;
    name_table names; /* in the order of their first rows */
    VEC(uint32_t) pre, post;
    VEC(int16_t) weights;
    VEC(double) real_weights; /* in their place, if they are to be quantised */
    VEC(uint8_t) delays;
} edge_reader;

static bool number_neuron(edge_reader *r, table_cell name, uint32_t *number, spk_error *err)
{
    *number = name_table_find(&r->names, name.text, name.length);
    if (*number != NAME_ABSENT)
        return true;
    if (!check_name(name.text, err))
        return fail_within(err, "a neuron's name");
    *number = (uint32_t)r->names.names.count;
    if (*number == MAX_NEURONS)
        return fail_input(err, "over the limit of %d neurons", MAX_NEURONS);
    const char *copy = pool_string(&r->memory, name.text);
    return (copy && name_table_add(&r->memory, &r->names, copy)) || fail_memory(err);
}

/* range is NULL for any real number. */
static bool read_number(table_cell cell, const char *what, const field *range, double *value, spk_error *err)
{
    if (!cell_read_number(cell, what, value, err))
        return false;
    if (!range || (*value >= range->low && *value <= range->high && *value == (int32_t)*value))
        return true;
    field_check(*value, range, err);
    return fail_within(err, "%s %s", what, cell.text);
}

static bool read_edge(void *context, const table_cell *cells, spk_error *err)
{
    edge_reader *r = context;
    uint32_t pre, post;
    double weight = 1, delay = 0;
    if (r->pre.count == MAX_PROJECTION_WEIGHTS)
        return fail_input(err, "over the limit of %d edges", MAX_PROJECTION_WEIGHTS);
    if (!number_neuron(r, cells[SOURCE], &pre, err) || !number_neuron(r, cells[TARGET], &post, err) ||
        (cells[WEIGHT].length &&
         !read_number(cells[WEIGHT], "weight", r->quantise ? NULL : &weight_range, &weight, err)) ||
        (cells[DELAY].length && !read_number(cells[DELAY], "delay", &delay_range, &delay, err)))
        return false;
    return (VEC_PUSH(&r->memory, &r->pre, pre) && VEC_PUSH(&r->memory, &r->post, post) &&
            VEC_PUSH(&r->memory, &r->delays, (uint8_t)delay) &&
            (r->quantise ? VEC_PUSH(&r->memory, &r->real_weights, weight)
                         : VEC_PUSH(&r->memory, &r->weights, (int16_t)weight))) ||
           fail_memory(err);
}

typedef struct neuron_name {
    const char *text;
    size_t digits;   /* SIZE_MAX unless it is all digits */
    uint32_t number; /* in the table of names */
} neuron_name;

static size_t count_digits(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return text[digits] ? SIZE_MAX : digits;
}

/* Where every id is a whole number, 3.0 and 3e0 are ways to write 3. */
static bool respell_numbers(neuron_name *names, size_t count, pool *memory, spk_error *err)
{
    double value;
    for (size_t i = 0; i < count; i++)
        if (!cell_number((table_cell){names[i].text, strlen(names[i].text)}, &value) || value != floor(value))
            return true;
    for (size_t i = 0; i < count; i++) {
        if (!strpbrk(names[i].text, ".eE"))
            continue;
        cell_number((table_cell){names[i].text, strlen(names[i].text)}, &value);
        if (fabs(value) >= 0x1p53)
            return fail_input(err,
                              "the id %s has lost digits, so neurons may have merged; save the ids as text",
                              names[i].text);
        char text[24];
        snprintf(text, sizeof text, "%lld", (long long)value);
        if (!(names[i].text = pool_string(memory, text)))
            return fail_memory(err);
    }
    return true;
}

static int compare_names(const void *one, const void *other)
{
    const neuron_name *a = one, *b = other;
    if (a->digits != b->digits)
        return a->digits < b->digits ? -1 : 1;
    int order = strcasecmp(a->text, b->text);
    return order ? order : strcmp(a->text, b->text);
}

static void note_odd_names(const char *const *names, size_t count, const spk_read_options *options)
{
    const char *const *twins = NULL, *word = NULL, *marked = NULL;
    size_t numbers = 0, marks = 0;
    for (size_t i = count; i-- > 0;) {
        double value;
        bool numeric = cell_number((table_cell){names[i], strlen(names[i])}, &value);
        numbers += numeric;
        marks += names[i][0] == '#';
        word = numeric ? word : names[i];
        marked = names[i][0] == '#' ? names[i] : marked;
        twins = i && strcasecmp(names[i - 1], names[i]) == 0 ? names + i - 1 : twins;
    }
    if (twins)
        note(options, "names that differ only in case, such as \"%s\" and \"%s\", are different neurons",
             twins[0], twins[1]);
    if (marked && marks < count)
        note(options, "took \"%s\" as a neuron's name; to make its row a comment, put a space after the #",
             marked);
    else if (word && numbers > count / 2)
        note(options, "most ids are numbers, but took \"%s\" as a neuron's name too", word);
}

/* Slips that leave a valid table, of another network than was meant. */
static void note_likely_slips(const edge_reader *r, const table_layout *layout,
                              const spk_population_spec *neurons, const spk_read_options *options)
{
    const char *const *names = neurons->names;
    note_odd_names(names, neurons->shape[0], options);
    size_t edge = 0;
    while (edge < r->pre.count && r->pre.items[edge] == edge)
        edge++;
    if (!layout->has_header && layout->width > DELAY && edge == r->pre.count && count_digits(names[0]) == 1)
        note(options, "the first column counts the rows: if it is an index and not the source, add a header");
}

/* Numbers the neurons in the order of their names, so that the ids 0 to n - 1 stay what they are. */
static bool renumber(edge_reader *r, spk_population_spec *spec, spk_error *err)
{
    size_t count = r->names.names.count;
    neuron_name *names = POOL_NEW(&r->memory, neuron_name, count);
    uint32_t *numbers = POOL_NEW(&r->memory, uint32_t, count);
    const char **sorted = POOL_NEW(&r->memory, const char *, count);
    if (!names || !numbers || !sorted)
        return fail_memory(err);
    for (uint32_t i = 0; i < count; i++)
        names[i] = (neuron_name){.text = r->names.names.items[i], .number = i};
    if (!respell_numbers(names, count, &r->memory, err))
        return false;
    for (size_t i = 0; i < count; i++)
        names[i].digits = count_digits(names[i].text);
    qsort(names, count, sizeof *names, compare_names);
    uint32_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_names(&names[i - 1], &names[i]) != 0)
            sorted[size++] = names[i].text;
        numbers[names[i].number] = size - 1;
    }
    for (size_t edge = 0; edge < r->pre.count; edge++) {
        r->pre.items[edge] = numbers[r->pre.items[edge]];
        r->post.items[edge] = numbers[r->post.items[edge]];
    }
    spec->shape[0] = size;
    spec->names = sorted;
    return true;
}

static spk_network *build_network(edge_reader *r, const table_layout *layout, const spk_read_options *options,
                                  spk_error *err)
{
    spk_population_spec neurons = {.name = "neurons", .rank = 1, .soft_reset = options->soft_reset};
    if (!renumber(r, &neurons, err))
        return NULL;
    note_likely_slips(r, layout, &neurons, options);
    uint64_t edges = r->pre.count;
    spk_projection_spec synapses = {.from = neurons.name,
                                    .to = neurons.name,
                                    .type = SPK_PROJECTION_SPARSE,
                                    .pre = {r->pre.items, SPK_UINT32, 1, {edges}},
                                    .post = {r->post.items, SPK_UINT32, 1, {edges}},
                                    .weights = {r->weights.items, SPK_INT16, 1, {edges}},
                                    .delays = {r->delays.items, SPK_UINT8, 1, {edges}}};
    if (r->quantise)
        synapses.weights = (spk_array){r->real_weights.items, SPK_FLOAT64, 1, {edges}};
    return spk_network_build(NULL, &neurons, 1, &synapses, 1, options, err);
}

static bool explain_layout(const table_layout *layout, const spk_read_options *options, spk_error *err)
{
    bool weighted = layout->cell[WEIGHT] >= 0, delayed = layout->cell[DELAY] >= 0;
    if (!weighted && layout->unused[0])
        return fail_input(err,
                          "no column is named \"weight\"; if one of %s holds the weights, rename it, or else "
                          "leave them out",
                          layout->unused);
    if (!layout->has_header)
        note(options, "no header: took the columns as source, target%s%s%s", weighted ? ", weight" : "",
             delayed ? ", delay" : "",
             layout->width > 2U + weighted + delayed ? ", and passed over the rest" : "");
    if (layout->unused[0])
        note(options, "passed over the columns %s", layout->unused);
    if (!weighted)
        note(options, "no weights: each is 1");
    note(options,
         "an edge list has no neuron parameters: took the defaults, with a threshold of %d and a %s reset",
         DEFAULT_THRESHOLD, options->soft_reset ? "soft" : "hard");
    return true;
}

spk_network *read_edge_list(input *in, const spk_read_options *options, const spk_job *job, spk_error *err)
{
    edge_reader r = {.quantise = options->quantise};
    table_layout layout;
    bool read = table_find_layout(in, &edge_format, &layout, err) &&
                table_read_rows(in, &layout, read_edge, &r, job, err) &&
                (r.pre.count || fail_input(err, "has a header, but no edge")) &&
                explain_layout(&layout, options, err);
    spk_network *network = read ? build_network(&r, &layout, options, err) : NULL;
    pool_free(&r.memory);
    return network;
}
