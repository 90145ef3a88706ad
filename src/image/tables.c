/* Tables are stored by column, as runs of equal differences: a convolution's tables shrink to almost nothing
 * before deflate sees them. One description of the columns drives writing, reading and the range checks. */
#include "image/tables.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"

typedef struct table_column {
    const char *name;
    size_t offset, size;
    int64_t lowest, highest; /* the field is signed if lowest is negative */
} table_column;

typedef struct table_schema {
    const char *name;
    size_t row_size;
    const table_column *columns;
    size_t column_count;
} table_schema;

#define COLUMN(row, field, lowest, highest)                                                                  \
    {                                                                                                        \
#field, offsetof(row, field), sizeof(((row *)0)->field), lowest, highest                             \
    }

static const table_column format_columns[] = {
    COLUMN(spk_format, compression, SPK_SPARSE, SPK_DENSE),
    COLUMN(spk_format, sign, SPK_MIXED, SPK_INHIBITORY),
    COLUMN(spk_format, weight_bits, 1, 8),
    COLUMN(spk_format, weight_exp, -MAX_WEIGHT_EXP, MAX_WEIGHT_EXP),
    COLUMN(spk_format, delay_bits, 0, MAX_DELAY_BITS),
    COLUMN(spk_format, index_bits, MIN_INDEX_BITS, MOST_INDEX_BITS),
    COLUMN(spk_format, skip_bits, 0, 5),
    COLUMN(spk_format, index_offset, 0, 15),
    COLUMN(spk_format, index_mult, 0, MAX_STRIDE - 1),
};

static const table_column input_axon_columns[] = {
    COLUMN(spk_input_axon, type, SPK_DISCRETE, SPK_POP32),
    COLUMN(spk_input_axon, ptr, 0, MOST_WORDS - 1),
    COLUMN(spk_input_axon, length, 1, SPK_MAX_LIST_WORDS),
    COLUMN(spk_input_axon, base, 0, SPK_MAX_BASE),
};

static const table_column output_axon_columns[] = {
    COLUMN(spk_output_axon, type, SPK_DISCRETE, SPK_POP32),
    COLUMN(spk_output_axon, chip, 0, MOST_CHIPS - 1),
    COLUMN(spk_output_axon, core, 0, MOST_CHIP_CORES - 1),
    COLUMN(spk_output_axon, axon, 0, MOST_INPUT_AXONS - 1),
};

static const table_column profile_columns[] = {
    COLUMN(spk_profile, threshold, 0, MAX_THRESHOLD),
    COLUMN(spk_profile, current_decay, 0, MAX_CURRENT_DECAY),
    COLUMN(spk_profile, voltage_decay, 0, MAX_VOLTAGE_DECAY),
    COLUMN(spk_profile, refractory, 1, MAX_REFRACTORY),
    COLUMN(spk_profile, soft_reset, false, true),
};

enum { HOST_NEURON_COLUMNS = 6 };
static const table_column neuron_columns[] = {
    COLUMN(spk_neuron, population, 0, UINT32_MAX),
    COLUMN(spk_neuron, neuron, 0, UINT32_MAX),
    COLUMN(spk_neuron, first_axon, 0, HOST_BLOCK_AXONS),
    COLUMN(spk_neuron, axon_count, 0, HOST_BLOCK_AXONS),
    COLUMN(spk_neuron, atom, 0, POP32_ATOMS - 1),
    COLUMN(spk_neuron, rate, 0, UINT32_MAX), /* the float's bits */
    COLUMN(spk_neuron, compartment, 0, MOST_COMPARTMENTS - 1),
    COLUMN(spk_neuron, profile, 0, UINT8_MAX),
    COLUMN(spk_neuron, bias, -MAX_BIAS - 1, MAX_BIAS),
    COLUMN(spk_neuron, bias_exp, 0, MAX_BIAS_EXP),
};

#define TABLE(name, row, columns)                                                                            \
    {                                                                                                        \
        name, sizeof(row), columns, COUNT_OF(columns)                                                        \
    }

static const table_schema formats = TABLE("formats", spk_format, format_columns);
static const table_schema input_axons = TABLE("input_axons", spk_input_axon, input_axon_columns);
static const table_schema output_axons = TABLE("output_axons", spk_output_axon, output_axon_columns);
static const table_schema profiles = TABLE("profiles", spk_profile, profile_columns);
static const table_schema neurons = TABLE("neurons", spk_neuron, neuron_columns);
static const table_schema host_neurons = {"neurons", sizeof(spk_neuron), neuron_columns, HOST_NEURON_COLUMNS};

/* Both are inlined with a constant size, which keeps the choice out of the loops over rows. */
__attribute__((always_inline)) static inline int64_t load_field(const char *field, size_t size,
                                                                bool is_signed)
{
    uint32_t value;
    uint16_t half;
    if (size == sizeof value)
        memcpy(&value, field, size);
    else if (size == sizeof half)
        value = *(uint16_t *)memcpy(&half, field, size);
    else
        value = (uint8_t)*field;
    int64_t sign_bit = (int64_t)is_signed << (8 * size - 1);
    return (value ^ sign_bit) - sign_bit;
}

__attribute__((always_inline)) static inline void store_field(char *field, size_t size, int64_t value)
{
    if (size == sizeof(uint32_t))
        memcpy(field, &(uint32_t){(uint32_t)value}, size);
    else if (size == sizeof(uint16_t))
        memcpy(field, &(uint16_t){(uint16_t)value}, size);
    else
        *field = (char)value;
}

static inline uint8_t *put_run(uint8_t *at, int64_t step, uint32_t rows)
{
    uint64_t folded = step < 0 ? 2 * (uint64_t)-step - 1 : 2 * (uint64_t)step;
    at = encode_number(at, 2 * folded + (rows > 1));
    return rows > 1 ? encode_number(at, rows - 2) : at;
}

__attribute__((always_inline)) static inline uint8_t *
encode_column(uint8_t *at, const char *field, size_t size, bool is_signed, size_t row_size, uint32_t rows)
{
    int64_t previous = 0;
    for (uint32_t row = 0; row < rows;) {
        uint32_t first = row;
        int64_t step = load_field(field + row * row_size, size, is_signed) - previous;
        do
            previous += step;
        while (++row < rows && load_field(field + row * row_size, size, is_signed) == previous + step);
        at = put_run(at, step, row - first);
    }
    return at;
}

static void put_table(byte_writer *out, const table_schema *kind, const void *rows, uint32_t count)
{
    enum { MAX_ROW_BYTES = 5 }; /* a run of one, whose step has 32 bits and a sign */
    put_number(out, count);
    for (const table_column *c = kind->columns; count && c < kind->columns + kind->column_count; c++) {
        uint8_t *at = writer_room(out, (size_t)count * MAX_ROW_BYTES);
        if (!at)
            return;
        const char *field = (const char *)rows + c->offset;
        uint8_t *end = c->size == 1   ? encode_column(at, field, 1, c->lowest < 0, kind->row_size, count)
                       : c->size == 2 ? encode_column(at, field, 2, c->lowest < 0, kind->row_size, count)
                                      : encode_column(at, field, 4, c->lowest < 0, kind->row_size, count);
        out->bytes.count += (size_t)(end - at);
    }
}

static void put_memory(byte_writer *out, const uint64_t *words, uint32_t count)
{
    uint8_t *at = writer_room(out, count * sizeof *words);
    if (!at)
        return;
    for (uint32_t i = 0; i < count; i++)
        memcpy(at + i * sizeof *words, &(uint64_t){htole64(words[i])}, sizeof *words);
    out->bytes.count += count * sizeof *words;
}

bool tables_pack(const spk_core *core, stream *result, pool *owner, spk_error *err)
{
    pool scratch = {0};
    byte_writer out = {.owner = &scratch};
    put_table(&out, core->host ? &host_neurons : &neurons, core->neurons, core->neuron_count);
    put_table(&out, &output_axons, core->output_axons, core->output_axon_count);
    if (!core->host) {
        put_table(&out, &profiles, core->profiles, core->profile_count);
        put_table(&out, &input_axons, core->input_axons, core->input_axon_count);
        put_table(&out, &formats, core->formats, core->format_count);
        put_number(&out, core->word_count);
    }
    size_t compressible = out.bytes.count; /* synapse memory is packed already */
    put_memory(&out, core->memory, core->host ? 0 : core->word_count);
    bool done = scratch.failed
                    ? fail_memory(err)
                    : stream_pack(result, out.bytes.items, out.bytes.count, compressible, owner, err);
    pool_free(&scratch);
    return done;
}

/* The first row that the input does not give a legal value, with that value; or `rows`. */
__attribute__((always_inline)) static inline uint32_t decode_column(byte_reader *source,
                                                                    const table_column *c, char *field,
                                                                    size_t size, size_t row_size,
                                                                    uint32_t rows, int64_t *illegal)
{
    byte_reader in = *source; /* copies, which the stores below cannot alias */
    const int64_t lowest = c->lowest, highest = c->highest;
    int64_t value = 0;
    uint32_t row = 0;
    while (row < rows && !in.broken) {
        uint64_t code = get_number(&in), run = code % 2 ? get_number(&in) + 2 : 1;
        int64_t step = code & 2 ? -(int64_t)(code / 4) - 1 : (int64_t)(code / 4);
        in.broken |= run > rows - row;
        for (uint32_t end = in.broken ? row : row + (uint32_t)run; row < end; row++) {
            value += step;
            if (value < lowest || value > highest) {
                *illegal = value;
                return row;
            }
            store_field(field + row * row_size, size, value);
        }
    }
    *source = in;
    return row;
}

typedef struct table_reader {
    byte_reader *in;
    const uint32_t *capacity;
    pool *owner;
    spk_error *err;
} table_reader;

static bool get_column(table_reader *reader, const table_schema *kind, const table_column *c, char *rows,
                       uint32_t count)
{
    byte_reader *in = reader->in;
    char *field = rows + c->offset;
    int64_t value = 0;
    uint32_t row = c->size == 1   ? decode_column(in, c, field, 1, kind->row_size, count, &value)
                   : c->size == 2 ? decode_column(in, c, field, 2, kind->row_size, count, &value)
                                  : decode_column(in, c, field, 4, kind->row_size, count, &value);
    if (in->broken)
        return fail_input(reader->err, "damaged: the runs of %s.%s are not %u rows", kind->name, c->name,
                          count);
    return row == count ||
           fail_input(reader->err, "%s[%u].%s: %" PRId64 " is outside %" PRId64 " to %" PRId64, kind->name,
                      row, c->name, value, c->lowest, c->highest);
}

static void *allocate_rows(table_reader *reader, const char *name, size_t row_size, uint32_t limit,
                           uint32_t *count)
{
    uint64_t declared = get_number(reader->in);
    if (reader->in->broken)
        return (void)fail_input(reader->err, "damaged: it ends before its %s", name), NULL;
    if (declared > limit)
        return (void)fail_input(reader->err, "%" PRIu64 " %s are over the limit of %u", declared, name,
                                limit),
               NULL;
    *count = (uint32_t)declared;
    void *rows = pool_alloc(reader->owner, *count, row_size);
    return rows ? rows : ((void)fail_memory(reader->err), NULL);
}

static void *get_table(table_reader *reader, const table_schema *kind, uint32_t limit, uint32_t *count)
{
    char *rows = allocate_rows(reader, kind->name, kind->row_size, limit, count);
    for (size_t i = 0; rows && i < kind->column_count; i++)
        if (!get_column(reader, kind, &kind->columns[i], rows, *count))
            return NULL;
    return rows;
}

static uint64_t *get_memory(table_reader *reader, uint32_t *count)
{
    uint64_t *words = allocate_rows(reader, "words", sizeof *words, reader->capacity[SPK_WORDS], count);
    if (!words)
        return NULL;
    size_t size = *count * sizeof *words;
    if (bytes_left(reader->in) < size)
        return (void)fail_input(reader->err, "damaged: it ends within its %u words", *count), NULL;
    memcpy(words, reader->in->at, size);
    reader->in->at += size;
    for (uint32_t i = 0; i < *count; i++)
        words[i] = le64toh(words[i]);
    return words;
}

static bool get_host_tables(table_reader *reader, spk_core *core)
{
    return (core->neurons = get_table(reader, &host_neurons, HOST_BLOCK_NEURONS, &core->neuron_count)) &&
           (core->output_axons =
                get_table(reader, &output_axons, HOST_BLOCK_AXONS, &core->output_axon_count));
}

static bool get_core_tables(table_reader *reader, spk_core *core)
{
    enum { MAX_PAIRINGS = SPK_MAX_PROFILES * SPK_MAX_THRESHOLDS };
    return (core->neurons =
                get_table(reader, &neurons, reader->capacity[SPK_COMPARTMENTS], &core->neuron_count)) &&
           (core->output_axons = get_table(reader, &output_axons, reader->capacity[SPK_OUTPUT_SLOTS],
                                           &core->output_axon_count)) &&
           (core->profiles = get_table(reader, &profiles, MAX_PAIRINGS, &core->profile_count)) &&
           (core->input_axons = get_table(reader, &input_axons, reader->capacity[SPK_INPUT_AXONS],
                                          &core->input_axon_count)) &&
           (core->formats =
                get_table(reader, &formats, reader->capacity[SPK_FORMATS], &core->format_count)) &&
           (core->memory = get_memory(reader, &core->word_count));
}

bool tables_unpack(byte_reader *in, const spk_chip *chip, spk_core *core, pool *owner, spk_error *err)
{
    table_reader reader = {.in = in, .capacity = chip->capacity, .owner = owner, .err = err};
    if (!(core->host ? get_host_tables(&reader, core) : get_core_tables(&reader, core)))
        return false;
    return bytes_left(in) == 0 || fail_input(err, "damaged: %zu bytes follow its tables", bytes_left(in));
}
