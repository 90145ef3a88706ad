/* How to read a connection table: an edge list or an adjacency matrix. docs/edge-lists.md has the rules. */
#ifndef SYNPACK_TABLE_H
#define SYNPACK_TABLE_H

#include <synpack/base.h>

SPK_BEGIN_DECLS

/* Which side of an adjacency matrix has the sources. */
typedef enum spk_matrix { SPK_MATRIX_NONE, SPK_MATRIX_ROWS, SPK_MATRIX_COLUMNS } spk_matrix;

typedef enum spk_header { SPK_HEADER_AUTO, SPK_HEADER_YES, SPK_HEADER_NO } spk_header;

/* The rows that have one of the values in a column, whatever their case. */
typedef struct spk_row_choice {
    const char *column;        /* NULL if there is no choice */
    const char *const *values; /* ends with NULL */
} spk_row_choice;

typedef struct spk_setting {
    const char *name;
    double value;
} spk_setting;

/* Zeros are the defaults. A column is given by its heading, or by its number from 1 in digits. */
typedef struct spk_table_options {
    const char *source, *target, *weight, *delay; /* columns, where the header does not tell */
    const char *const *ignored; /* columns to pass over, up to a NULL; "*" is all that have no use */
    spk_row_choice inhibitory;  /* their weights are negative; the column may be the neurons' */
    spk_row_choice undirected;  /* they lead both ways; a column of "*" without values picks every row */
    spk_row_choice only;        /* the other rows are left out */
    spk_matrix matrix;
    spk_header header;
    char decimal_mark;         /* '.' or ','; the other may then group thousands */
    bool exact_names;          /* take each id as it is written, however much like a slip it looks */
    const spk_setting *neuron; /* parameters of every neuron, named as in a network file, up to a NULL name */
    const char *neurons;       /* the path of a table with a row of parameters for each neuron */
    const char *neuron_column; /* which of its columns has the ids, where its header does not tell */
} spk_table_options;

SPK_END_DECLS

#endif
