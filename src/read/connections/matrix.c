/* Whether a matrix's first row and column are names or weights can depend on its shape, which only its end
 * tells. So they are kept as text, while the other weights go into the wiring with their row as pre and their
 * column as post. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "read/connections/forms.h"

typedef struct edge_cell {
    table_cell cell;
    uint64_t line;
} edge_cell;

/* The first row, or the first column. */
typedef struct border {
    const char *what; /* that it would name */
    VEC(edge_cell) cells;
    bool names;
    uint32_t *neurons; /* by place */
} border;

typedef struct matrix {
    table_wiring *w;
    border top, left;
    size_t cells, width; /* of a row; and up to the last that any row fills */
    bool blanks;         /* an empty cell stands for a weight of 0, so a separator at a row's end may too */
} matrix;

static bool keep_border_cell(matrix *m, border *side, table_cell cell)
{
    edge_cell kept = {{pool_string(&m->w->memory, cell.text), cell.length}, m->w->table.line};
    return (kept.cell.text && VEC_PUSH(&m->w->memory, &side->cells, kept)) || fail_memory(m->w->err);
}

/* PyNN writes NaN where there is no synapse, R writes NA, and pandas nothing. */
static bool add_weight(table_wiring *w, size_t row, size_t column, table_cell cell)
{
    double weight;
    if (!cell_starts_as_number(cell) && cell_is_missing(cell))
        return true;
    if (!wiring_weight(w, cell, &weight))
        return fail_within(w->err, "column %zu: ", column + 1);
    return weight == 0 || wiring_add(w, (uint32_t)row, (uint32_t)column, weight, 0);
}

/* R leaves out the corner above its row names. */
static bool add_corner(matrix *m)
{
    if (!keep_border_cell(m, &m->top, (table_cell){"", 0}))
        return false;
    edge_cell *cells = m->top.cells.items;
    memmove(cells + 1, cells, m->cells++ * sizeof *cells);
    m->left.cells.items[0].cell = cells[0].cell = (table_cell){"", 0};
    m->width++;
    return true;
}

static bool read_row(void *context, const table_row *row, spk_error *err)
{
    matrix *m = context;
    size_t index = m->left.cells.count;
    if (is_comment(row_cell(row, 0).text))
        return true;
    if (!index)
        m->cells = m->width = row->cells.count;
    if (index == 1 && row->width == m->cells + 1 && m->top.cells.items[0].cell.length && !add_corner(m))
        return false;
    if (row->cells.count != m->cells &&
        (!m->blanks || row->width > m->cells || row->cells.count < m->width) && row->width != m->width)
        return fail_input(err, "has %zu cells, but the first row has %zu", row->cells.count, m->cells);
    m->blanks |= index && row->width != m->width;
    m->width = index ? MAX(m->width, row->width) : row->width;
    for (uint32_t place = 0; !index && place < m->cells; place++)
        if (!keep_border_cell(m, &m->top, row_cell(row, place)))
            return false;
    for (uint32_t place = 1; index && place < row->width; place++) {
        m->blanks |= !row->cells.items[place].length;
        if (!add_weight(m->w, index, place, row->cells.items[place]))
            return false;
    }
    return index < MAX_ROW_CELLS ? keep_border_cell(m, &m->left, row_cell(row, 0))
                                 : fail_input(err, "over the limit of %d rows in a matrix", MAX_ROW_CELLS);
}

static bool is_text(table_cell cell)
{
    double value;
    return !cell_is_missing(cell) && !number_read(&(number_style){0}, cell, "", &value, NULL) &&
           strspn(cell.text, "0123456789+-.,") < cell.length;
}

/* The corner cell, which both sides share, does not count here or below. */
static bool has_text(const border *side)
{
    for (size_t i = 1; i < side->cells.count; i++)
        if (is_text(side->cells.items[i].cell))
            return true;
    return false;
}

static bool is_filled(const border *side)
{
    for (size_t i = 1; i < side->cells.count; i++)
        if (cell_is_missing(side->cells.items[i].cell))
            return false;
    return true;
}

/* Whether the cells count up from 0 or 1, as an index does. */
static bool counts(const border *side, size_t first)
{
    double start = 0, value;
    for (size_t i = first; i < side->cells.count; i++) {
        if (!cell_number(side->cells.items[i].cell, &value))
            return false;
        start = i == first && value == 1 ? 1 : start;
        if (value != start + (double)(i - first))
            return false;
    }
    return true;
}

static void find_names(matrix *m)
{
    table_cell corner = m->top.cells.items[0].cell;
    size_t rows = m->left.cells.count, columns = m->width;
    border top = m->top;
    top.cells.count = columns;
    bool above = has_text(&top), beside = has_text(&m->left);
    if (above)
        beside |= !corner.length || rows == columns;
    else if (beside)
        above = !corner.length || columns != rows + 1;
    else if (is_text(corner) || (!corner.length && is_filled(&top) && is_filled(&m->left)))
        above = beside = true;
    else {
        above = rows == columns + 1 && counts(&top, 0);
        beside = columns == rows + 1 && counts(&m->left, 0);
    }
    bool header = m->w->options->table.header == SPK_HEADER_AUTO
                      ? above
                      : m->w->options->table.header == SPK_HEADER_YES;
    m->left.names = header == above ? beside : has_text(&m->left) || columns + header == rows + 1;
    m->top.names = header;
    m->top.cells.count = header || !m->blanks ? columns : m->cells;
}

static bool number_by_name(table_wiring *w, border *side, size_t first)
{
    size_t known = w->names.names.count;
    bool *taken = POOL_NEW(&w->memory, bool, known + side->cells.count);
    if (!taken)
        return fail_memory(w->err);
    for (size_t place = first; place < side->cells.count; place++) {
        const edge_cell *name = &side->cells.items[place];
        uint32_t *neuron = &side->neurons[place];
        if (!name->cell.length)
            error_set(w->err, SPK_BAD_INPUT, "%s %zu has no name", side->what, place + 1);
        else if (place + 1 == side->cells.count && heading_is_total(name->cell.text) &&
                 !w->options->table.exact_names)
            error_set(w->err, SPK_BAD_INPUT,
                      "the %s \"%s\" may be a total: remove it, or give --exact-names if it is a neuron",
                      side->what, name->cell.text);
        else if (!wiring_neuron(w, name->cell, neuron))
            ;
        else if (taken[*neuron])
            error_set(w->err, SPK_BAD_INPUT, "two %ss are named \"%s\"", side->what, name->cell.text);
        else {
            taken[*neuron] = true;
            continue;
        }
        return fail_within(w->err, "line %" PRIu64 ": ", name->line);
    }
    return true;
}

/* Among text, and with no names on the other side to go by, a number may as well be a weight. */
static bool check_lone_names(const table_wiring *w, const border *side, size_t first)
{
    for (size_t i = first; w->options->table.header == SPK_HEADER_AUTO && i < side->cells.count; i++)
        if (!is_text(side->cells.items[i].cell))
            return counts(side, first) ||
                   fail_input(w->err,
                              "line %" PRIu64
                              ": \"%s\" may be a %s's name or a weight: give --header yes or no",
                              side->cells.items[i].line, side->cells.items[i].cell.text, side->what);
    return true;
}

/* Whether a side's names are its own. An index beside text is not: it stands for the same neurons. */
static bool has_own_names(const border *side, const border *other)
{
    return side->names && !(counts(side, other->names) && other->names && has_text(other));
}

/* A side without names of its own has the other's neurons. */
static bool number_neurons(matrix *m)
{
    table_wiring *w = m->w;
    size_t first_row = m->top.names, first_column = m->left.names;
    size_t rows = m->left.cells.count - first_row, columns = m->top.cells.count - first_column;
    bool by_row = has_own_names(&m->left, &m->top), by_column = has_own_names(&m->top, &m->left);
    if (!rows || !columns || (rows != columns && !(by_row && by_column)))
        return fail_input(
            w->err,
            "the matrix has %zu rows and %zu columns, but one that does not name both must be square; %s",
            rows, columns,
            m->blanks ? "a row of empty cells does not count, so put a 0 in it"
                      : "weights between two layers go into a network file");
    if (rows != columns && counts(&m->left, 1) && counts(&m->top, 1) && !w->options->table.exact_names)
        return fail_input(
            w->err,
            "the matrix numbers %zu rows and %zu columns: weights between two layers go into a network "
            "file; if a number is the same neuron on both sides, give --exact-names",
            rows, columns);
    if (by_row != by_column &&
        !check_lone_names(w, by_row ? &m->left : &m->top, by_row ? first_row : first_column))
        return false;
    m->left.neurons = POOL_NEW(&w->memory, uint32_t, m->left.cells.count);
    m->top.neurons = POOL_NEW(&w->memory, uint32_t, m->top.cells.count);
    if (w->memory.failed)
        return fail_memory(w->err);
    if ((by_row && !number_by_name(w, &m->left, first_row)) ||
        (by_column && !number_by_name(w, &m->top, first_column)))
        return false;
    if (rows == columns && w->names.names.count > rows && !w->options->table.exact_names)
        return fail_input(
            w->err,
            "the matrix is square, but \"%s\" names a column and no row: spell both alike, or give "
            "--exact-names if they are different neurons",
            w->names.names.items[rows]);
    for (uint32_t i = 0; !by_row && i < rows; i++)
        m->left.neurons[first_row + i] = i;
    for (uint32_t i = 0; !by_column && i < columns; i++)
        m->top.neurons[first_column + i] = i;
    w->unnamed = by_row || by_column ? 0 : (uint32_t)rows;
    return true;
}

/* The corner counts as the first row's. */
static bool add_border_weights(matrix *m, const border *side, bool is_top)
{
    for (size_t i = is_top ? m->left.names : 1; !side->names && i < side->cells.count; i++)
        if (!add_weight(m->w, is_top ? 0 : i, is_top ? i : 0, side->cells.items[i].cell))
            return fail_within(m->w->err, "line %" PRIu64 ": ", side->cells.items[i].line);
    return true;
}

/* numpy puts the columns' names into a comment. Between spaces they could be any sentence. */
static bool read_names_in_comment(matrix *m)
{
    table *t = &m->w->table;
    size_t cells = table_split(t, t->first)->cells.count;
    const table_line *line = &t->top.items[t->first - (t->first > 0)];
    if (t->separator == ' ' || !is_marked(line->text) || is_text(row_cell(&t->row, t->row.width - 1)) ||
        m->w->options->table.header != SPK_HEADER_AUTO)
        return true;
    size_t marks = strspn(line->text, "#%");
    row_split(&t->row, line->text + marks, line->length - marks, t->separator);
    t->line = line->number;
    return t->row.width != cells || read_row(m, &t->row, m->w->err);
}

bool read_matrix(table_wiring *w)
{
    matrix m = {.w = w, .top.what = "column", .left.what = "row"};
    if (w->table.first == w->table.top.count)
        return fail_input(w->err, "has no row of several cells, so it is no matrix");
    if (!read_names_in_comment(&m) || !table_read_rows(&w->table, read_row, &m, w->job, w->err))
        return false;
    if (!m.left.cells.count)
        return fail_input(w->err, "has only comments");
    find_names(&m);
    if (!number_neurons(&m) || !add_border_weights(&m, &m.top, true) ||
        !add_border_weights(&m, &m.left, false))
        return false;
    bool rows_send = w->options->table.matrix == SPK_MATRIX_ROWS;
    for (size_t edge = 0; edge < w->pre.count; edge++) {
        uint32_t row = m.left.neurons[w->pre.items[edge]], column = m.top.neurons[w->post.items[edge]];
        w->pre.items[edge] = rows_send ? row : column;
        w->post.items[edge] = rows_send ? column : row;
    }
    return true;
}
