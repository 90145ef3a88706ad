/* The parts that each net touches, kept up to date as vertices move. */
#ifndef MAPPER_TOUCHES_H
#define MAPPER_TOUCHES_H

#include "mapper/cluster/sketch.h"

/* A part, above 8 bits that count its pins. A count that reaches the most stays there. */
typedef uint32_t touch;

/* A part that finds no room here goes uncounted, which only blurs a gain. */
typedef struct touch_list {
    touch *touches;
    uint16_t count, room;
    float weight;
} touch_list;

typedef struct touch_table {
    const sketch *known;
    touch_list *lists; /* per net */
} touch_table;

/* `tallies` are by worker, with a key for each part. */
bool touches_count(pool *memory, touch_table *table, const partition *state, tally *tallies,
                   const spk_job *job, spk_error *err);

/* A part pulls with the weight of the nets that have another pin in it. `pulls` starts clear. */
void touches_pull(const touch_table *table, uint32_t v, uint32_t own, tally *pulls);

typedef struct transfer {
    uint32_t vertex, from, to;
} transfer;

/* Changes only the nets from first_net up to end_net, so that threads can share the work. */
void touches_move(const touch_table *table, transfer made, uint32_t first_net, uint32_t end_net);

#endif
