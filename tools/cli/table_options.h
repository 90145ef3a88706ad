/* The options that say how to read a connection table. */
#ifndef CLI_TABLE_OPTIONS_H
#define CLI_TABLE_OPTIONS_H

#include "cli.h"

extern const char *const matrix_choices[], *const header_choices[], *const decimal_choices[];

/* clang-format off */
#define TABLE_OPTIONS \
    {.name = "columns", .kind = TEXT, .value = "ROLE=COLUMN,...", \
     .help = "a table's source, target, weight and delay, by heading or by number from 1"}, \
    {.name = "ignore", .kind = TEXT, .value = "COLUMN,...", .help = "columns to pass over; * is all others"}, \
    {.name = "inhibitory", .kind = TEXT, .value = "COLUMN=A,B", .help = "the rows whose weights are negative"}, \
    {.name = "undirected", .kind = TEXT, .value = "COLUMN=A,B", .help = "the rows that lead both ways; * is all"}, \
    {.name = "only", .kind = TEXT, .value = "COLUMN=A,B", .help = "the rows to read, leaving out the rest"}, \
    {.name = "matrix", .kind = CHOICE, .choices = matrix_choices, \
     .help = "the table is an adjacency matrix, and this side sends"}, \
    {.name = "header", .kind = CHOICE, .choices = header_choices, .help = "whether a table's first row is a header"}, \
    {.name = "decimal", .kind = CHOICE, .choices = decimal_choices, \
     .help = "a table's decimal mark; the other may then group thousands"}, \
    {.name = "exact-names", .kind = FLAG, .help = "take a table's ids as written, even those that look like slips"}, \
    {.name = "neuron", .kind = TEXT, .value = "KEY=N,...", \
     .help = "parameters of a table's neurons, such as threshold=20,voltage_decay=256"}, \
    {.name = "neuron-table", .kind = INPUT_FILE, .value = "NEURONS.csv", .help = "the same, with a row for each neuron"}
/* clang-format on */

/* Returns the block that the options point into, for the caller to free; NULL if there is no memory. */
void *parse_table_options(const call *args, spk_table_options *options);

#endif
