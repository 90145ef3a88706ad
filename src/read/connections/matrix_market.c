/* NIST's Matrix Market format: a banner, comments, a line of sizes, and then either entries with their row
 * and column, from 1, or every value, column by column. A symmetric matrix has only its lower triangle. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "network/network.h"
#include "read/connections/forms.h"

static const char BANNER[] = "%%MatrixMarket";

typedef struct market {
    table_wiring *w;
    bool coordinates, pattern;
    int mirror; /* the factor of an entry's twin across the diagonal; 0 if it has none */
    uint64_t promised, entries;
    uint32_t row, column; /* of the next value, without coordinates */
} market;

bool is_matrix_market(const table *t)
{
    return t->top.count && strncasecmp(t->top.items[0].text, BANNER, strlen(BANNER)) == 0;
}

static bool read_banner(market *m)
{
    const table_row *banner = table_split(&m->w->table, 0);
    const char *layout = row_cell(banner, 2).text, *values = row_cell(banner, 3).text;
    const char *symmetry = row_cell(banner, 4).text;
    m->coordinates = heading_is(layout, WORDS("coordinate"), NULL);
    m->pattern = m->coordinates && heading_is(values, WORDS("pattern"), NULL);
    m->mirror =
        heading_is(symmetry, WORDS("symmetric"), NULL) - heading_is(symmetry, WORDS("skewsymmetric"), NULL);
    if (banner->memory.failed)
        return fail_memory(m->w->err);
    if (!heading_is(row_cell(banner, 1).text, WORDS("matrix"), NULL) ||
        (!m->coordinates && !heading_is(layout, WORDS("array"), NULL)) ||
        (!m->pattern && !heading_is(values, WORDS("real", "double", "integer", "unsignedinteger"), NULL)) ||
        (!m->mirror && !heading_is(symmetry, WORDS("general"), NULL)))
        return fail_input(m->w->err,
                          "the Matrix Market banner must name a matrix that is coordinate or array; real, "
                          "integer or pattern; and general, symmetric or skew-symmetric");
    return m->mirror > 0 || m->w->options->table.matrix ||
           fail_input(
               m->w->err,
               "a Matrix Market file does not say which side sends: give --matrix rows or --matrix columns");
}

static bool read_count(market *m, table_cell cell, const char *what, int32_t low, uint32_t high,
                       uint32_t *count)
{
    double value;
    field range = {.low = low, .high = (int32_t)high, .limit = "the limit of"};
    bool read = wiring_number(m->w, cell, what, &range, &value);
    *count = read ? (uint32_t)value : 0;
    return read;
}

static bool read_sizes(market *m, const table_row *row)
{
    uint32_t size, columns, entries = 0;
    if (!read_count(m, row_cell(row, 0), "the count of rows", 1, MAX_NEURONS, &size) ||
        !read_count(m, row_cell(row, 1), "the count of columns", 1, MAX_NEURONS, &columns) ||
        (m->coordinates && !read_count(m, row_cell(row, 2), "the count of entries", 0, INT32_MAX, &entries)))
        return false;
    if (size != columns)
        return fail_input(
            m->w->err,
            "the matrix has %u rows and %u columns, but must be square; weights between two layers go "
            "into a network file",
            size, columns);
    m->promised = m->coordinates ? entries
                  : m->mirror    ? (uint64_t)size * (size + m->mirror) / 2
                                 : (uint64_t)size * size;
    m->row = m->mirror < 0;
    m->w->unnamed = size;
    return true;
}

static bool read_entry(market *m, const table_row *cells)
{
    table_wiring *w = m->w;
    uint32_t row = m->row + 1, column = m->column + 1;
    double weight = 1;
    if (m->entries++ == m->promised)
        return fail_input(w->err, "is past the %" PRIu64 " entries that the size line gives", m->promised);
    if ((m->coordinates && !(read_count(m, row_cell(cells, 0), "row", 1, w->unnamed, &row) &&
                             read_count(m, row_cell(cells, 1), "column", 1, w->unnamed, &column))) ||
        (!m->pattern && !wiring_weight(w, row_cell(cells, cells->width - 1), &weight)))
        return false;
    if (m->mirror && row < column)
        return fail_input(w->err, "is above the diagonal, but a symmetric matrix lists only what is below");
    if (!m->coordinates && ++m->row == w->unnamed) {
        m->column++;
        m->row = m->mirror ? m->column + (m->mirror < 0) : 0;
    }
    bool rows_send = w->options->table.matrix != SPK_MATRIX_COLUMNS;
    uint32_t pre = (rows_send ? row : column) - 1, post = (rows_send ? column : row) - 1;
    return weight == 0 || (wiring_add(w, pre, post, weight, 0) &&
                           (!m->mirror || pre == post || wiring_add(w, post, pre, m->mirror * weight, 0)));
}

static bool read_row(void *context, const table_row *row, spk_error *err)
{
    market *m = context;
    uint32_t width = m->w->unnamed ? 2U * m->coordinates + !m->pattern : 2U + m->coordinates;
    if (is_marked(row_cell(row, 0).text))
        return true;
    if (row->width != width)
        return fail_input(err, "has %u cells, but needs %u", row->width, width);
    return m->w->unnamed ? read_entry(m, row) : read_sizes(m, row);
}

bool read_matrix_market(table_wiring *w)
{
    market m = {.w = w};
    w->table.separator = ' ';
    w->table.numbers.points_group = false;
    for (w->table.first = 0;
         w->table.first < w->table.top.count && is_marked(w->table.top.items[w->table.first].text);)
        w->table.first++;
    if (!read_banner(&m) || !table_read_rows(&w->table, read_row, &m, w->job, w->err))
        return false;
    if (!w->unnamed)
        return fail_input(w->err, "has no size line");
    return m.entries == m.promised ||
           fail_input(w->err,
                      "is cut short: it has %" PRIu64 " of the %" PRIu64 " entries that the size line gives",
                      m.entries, m.promised);
}
