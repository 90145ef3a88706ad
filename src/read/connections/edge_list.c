#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "network/build.h"
#include "read/connections/forms.h"
#include "table/records.h"

enum { SOURCE, TARGET, WEIGHT, DELAY, INHIBITORY, UNDIRECTED, ONLY, COLUMNS };
/* A first column that counts the rows is taken for an index, not for sources, from so many rows on; fewer may
 * do so by chance. With a fourth column an index is likelier from the start. */
enum { ROWS_BEYOND_CHANCE = 16 };

static const char *const source_names[] = {"source",      "pre",    "from", "src",
                                           "presynaptic", "origin", "i",    NULL};
static const char *const target_names[] = {"target", "post",        "to",  "dst", "postsynaptic",
                                           "dest",   "destination", "tgt", "j",   NULL};
static const char *const id_affixes[] = {"id",   "index", "idx", "name", "neuron",
                                         "node", "root",  "pt",  "body", NULL};
static const char *const weight_names[] = {"weight", "weights", "w", "strength", "count", "synapses", NULL};
static const char *const delay_names[] = {"delay", "delays", "delaysteps", "delayms", NULL};
static const char *const synapse_affixes[] = {"synaptic", "synapse", "syn", NULL};

static const char IN_ORDER[] = "--columns source=1,target=2,weight=3";

typedef struct edge_reader {
    table_wiring *w;
    table_layout layout;
    row_choice undirected, only;
    double delay_error; /* the largest, in the unit of --dt */
} edge_reader;

/* A spike takes one step beyond its delay. */
static bool read_delay(edge_reader *r, table_cell cell, double *steps)
{
    double dt = r->w->options->dt, time;
    if (dt == 0)
        return wiring_number(r->w, cell, "delay", &delay_range, steps) ||
               fail_after(r->w->err, cell_number(cell, &time) ? "; if delays are times, give --dt" : "");
    if (!wiring_number(r->w, cell, "delay", NULL, &time))
        return false;
    *steps = fmax(round(time / dt), 1) - 1;
    r->delay_error = fmax(r->delay_error, fabs((*steps + 1) * dt - time));
    return (time >= 0 && *steps <= SPK_MAX_DELAY) ||
           fail_input(r->w->err,
                      "delay %s is outside the chip's 0 to %d steps of %g; --dt is in the delays' unit",
                      cell.text, SPK_MAX_DELAY + 1, dt);
}

static bool picks(edge_reader *r, row_choice *choice, table_cell cell, bool *picked)
{
    return !choice->wanted->column || choice_test(choice, cell, &r->w->memory, picked, r->w->err);
}

/* Catches the second header of files that were joined. Only rows with a new name are looked at, and a single
 * letter such as "i" passes as a neuron's name. */
static bool check_is_no_header(const edge_reader *r, const table_cell *cells, size_t known_names)
{
    return r->w->names.names.count == known_names || cells[SOURCE].length == 1 || !r->layout.headings ||
           cell_starts_as_number(cells[SOURCE]) || cell_starts_as_number(cells[WEIGHT]) ||
           !layout_is_header(&r->layout, &r->w->table.row) ||
           fail_input(r->w->err, "is another header, which differs from the first");
}

static bool read_edge(void *context, const table_cell *cells, spk_error *err)
{
    (void)err;
    edge_reader *r = context;
    table_wiring *w = r->w;
    bool kept = true, inhibits = false, both_ways = false;
    if (!picks(r, &r->only, cells[ONLY], &kept))
        return false;
    if (!kept)
        return true;
    size_t known_names = w->names.names.count;
    uint32_t pre, post;
    double weight = 1, delay = 0;
    if (!wiring_neuron(w, cells[SOURCE], &pre) || !wiring_neuron(w, cells[TARGET], &post) ||
        !check_is_no_header(r, cells, known_names) ||
        (cells[WEIGHT].length && !wiring_weight(w, cells[WEIGHT], &weight)) ||
        (cells[DELAY].length && !read_delay(r, cells[DELAY], &delay)) ||
        (r->layout.place[INHIBITORY] != NO_PLACE &&
         !picks(r, &w->inhibitory, cells[INHIBITORY], &inhibits)) ||
        !picks(r, &r->undirected, cells[UNDIRECTED], &both_ways))
        return false;
    weight = inhibits ? -fabs(weight) : weight;
    return wiring_add(w, pre, post, weight, (uint8_t)delay) &&
           (!both_ways || pre == post || wiring_add(w, post, pre, weight, (uint8_t)delay));
}

static bool check_delay_unit(const edge_reader *r)
{
    const spk_read_options *options = r->w->options;
    int32_t place = r->layout.place[DELAY];
    const char *heading = place != NO_PLACE && r->layout.headings ? r->layout.headings[place] : NULL;
    bool timed = heading && (r->layout.python_list || heading_is(heading, WORDS("delayms"), synapse_affixes));
    if (timed && options->dt == 0 && !options->table.delay)
        return fail_input(
            r->w->err,
            "the delays are in ms%s: give the length of a step in ms with --dt, or take them as steps "
            "with --columns \"delay=%s\"",
            r->layout.python_list ? ", as PyNN writes them" : "", heading);
    if (heading && options->dt != 0 && heading_is(heading, WORDS("delaysteps"), synapse_affixes))
        return fail_input(r->w->err, "the column \"%s\" counts steps, but --dt makes delays times", heading);
    return true;
}

/* NaN for a name. */
static double id_value(const table_wiring *w, uint32_t neuron)
{
    const char *name = w->names.names.items[neuron];
    double value;
    return cell_number((table_cell){name, strlen(name)}, &value) ? value : NAN;
}

/* Whether the sources count the rows, as an index does, without being those of a chain. */
static bool sources_are_an_index(const table_wiring *w)
{
    double first = id_value(w, w->pre.items[0]);
    bool chain = true;
    for (size_t edge = 0; edge < w->pre.count; edge++) {
        if (id_value(w, w->pre.items[edge]) != first + (double)edge)
            return false;
        chain &= edge + 1 == w->pre.count || w->post.items[edge] == w->pre.items[edge + 1];
    }
    return !chain && (first == 0 || first == 1);
}

/* The names in a first column differ, and are text or count the rows. */
static bool may_label_rows(const table_wiring *w)
{
    bool text = true;
    for (size_t edge = 0; edge < w->pre.count; edge++) {
        text &= isnan(id_value(w, w->pre.items[edge]));
        for (size_t other = 0; other < edge; other++)
            if (w->pre.items[other] == w->pre.items[edge])
                return false;
        if (isnan(id_value(w, w->post.items[edge])))
            return false;
    }
    return text || sources_are_an_index(w);
}

/* Without a header, only its numbers can show that a table is something else. */
static bool check_is_edge_list(const edge_reader *r)
{
    const table_wiring *w = r->w;
    size_t rows = w->pre.count, numbers = 0;
    double highest = 0;
    bool ids = true;
    for (uint32_t neuron = 0; neuron < w->names.names.count; neuron++) {
        double id = id_value(w, neuron);
        numbers += !isnan(id);
        ids &= id >= 0 && id == floor(id);
        highest = fmax(highest, id);
    }
    double first_weight = w->options->quantise ? w->real_weights.items[0] : w->weights.items[0];
    const char *more = r->layout.width > DELAY ? ",delay=4" : "";
    int shown = (int)strlen(IN_ORDER) - (r->layout.width > WEIGHT ? 0 : (int)strlen(",weight=3"));
    bool counts_columns = rows == r->layout.width + 1 && r->layout.width > WEIGHT &&
                          id_value(w, w->pre.items[0]) == 1 && id_value(w, w->post.items[0]) == 2 &&
                          first_weight == 3 && (r->layout.width == DELAY || w->delays.items[0] == 4);
    if ((numbers == w->names.names.count && (rows == r->layout.width || counts_columns || !ids)) ||
        (rows > 1 && rows + 1 == r->layout.width && may_label_rows(w)))
        return fail_input(
            w->err,
            "has no header, and may be a matrix or a list of edges: give --matrix rows, --matrix "
            "columns, or %.*s%s",
            shown, IN_ORDER, more);
    if (r->layout.width == DELAY && rows > 2 && first_weight + 1 == (double)rows &&
        w->pre.items[0] == w->post.items[0] && id_value(w, w->pre.items[0]) == highest)
        return fail_input(
            w->err,
            "the first row may be the size line of a Matrix Market file: put its %%%%MatrixMarket "
            "line back, or give %s",
            IN_ORDER);
    if (r->layout.width > WEIGHT && (r->layout.width > DELAY || rows >= ROWS_BEYOND_CHANCE) &&
        sources_are_an_index(w))
        return fail_input(w->err,
                          "the first column counts the rows: if it is an index give --ignore 1, or else %s%s",
                          IN_ORDER, more);
    return true;
}

static void note_reading(const edge_reader *r)
{
    const spk_read_options *options = r->w->options;
    bool weighted = r->layout.place[WEIGHT] != NO_PLACE, delayed = r->layout.place[DELAY] != NO_PLACE;
    if (!r->layout.headings && !options->table.source)
        note(options, "no header: took the columns as source, target%s%s", weighted ? ", weight" : "",
             delayed ? ", delay" : "");
    note_passed_columns(&r->layout, options);
    if (!weighted)
        note(options, "no weights: each is 1");
    if (options->dt != 0 && delayed)
        note(options, "delays became steps of %g, one of which every synapse takes; largest error %.2g",
             options->dt, r->delay_error < 1e-6 * options->dt ? 0 : r->delay_error);
    else if (options->dt != 0)
        note(options, "the time step (--dt) has no effect: the table has no delays");
}

bool read_edge_list(table_wiring *w)
{
    const spk_table_options *given = &w->options->table;
    edge_reader r = {.w = w,
                     .undirected = {.option = "--undirected", .wanted = &given->undirected},
                     .only = {.option = "--only", .wanted = &given->only}};
    table_format format = {
        .columns = {{source_names, id_affixes, .chosen = given->source},
                    {target_names, id_affixes, .chosen = given->target},
                    {weight_names, synapse_affixes, .chosen = given->weight},
                    {delay_names, synapse_affixes, .chosen = given->delay},
                    choice_column(&w->inhibitory),
                    choice_column(&r.undirected),
                    choice_column(&r.only)},
        .count = COLUMNS,
        .required = WEIGHT,
        .in_order = INHIBITORY,
        .header = given->header,
        .ignored = given->ignored,
        .lenient = given->source && given->target && given->weight,
        .header_advice =
            "; it needs a header such as source,target,weight,delay, or --columns with the headings, or "
            "--header no; for an adjacency matrix, give --matrix",
        .column_advice =
            "; say what is meant with --columns, --inhibitory, --undirected or --only, or pass a column "
            "over with --ignore"};
    format.columns[INHIBITORY].may_be_absent = given->neurons;
    bool found = table_find_layout(&w->table, &format, &r.layout, w->err);
    bool assumed = found && !r.layout.headings && !given->source && !given->ignored;
    bool wide =
        r.layout.headings && r.layout.width > MAX_WANTED_COLUMNS; /* a matrix may name neurons i and j */
    if (!found || !check_delay_unit(&r) ||
        !table_read_records(&w->table, &r.layout, read_edge, &r, w->job, w->err))
        return fail_after(w->err, assumed || wide ? "; if this is an adjacency matrix, give --matrix" : "");
    if (!choice_finish(&r.only, w->options, w->err) || !choice_finish(&r.undirected, w->options, w->err))
        return false;
    if (!w->pre.count)
        return fail_input(w->err, "has a header, but no edge");
    if (assumed && !given->undirected.column && !given->only.column && !check_is_edge_list(&r))
        return false;
    note_reading(&r);
    return true;
}
