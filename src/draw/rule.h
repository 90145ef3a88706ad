/* The edges of a projection that is wired by rule. A failure's message starts with the key at fault. */
#ifndef DRAW_RULE_H
#define DRAW_RULE_H

#include "draw/nearby.h"

/* The network file's words for spk_rule_type. The list ends with NULL. */
extern const char *const rule_names[];

/* Edges are drawn a row at a time. A row is a target if the rule is an in-degree, and otherwise a source. */
typedef struct edge_draw {
    spk_rule rule; /* a probability with replacement has become a total */
    uint64_t stream;
    const places *sources;
    uint32_t rows, choices; /* choices are the neurons that a row can draw */
    bool skips_own;
    target_tree tree; /* its count is 0 unless distance matters */
    uint64_t expected_edges;
    pool memory;
} edge_draw;

/* Checks the rule, and finds about how many edges it gives. The caller frees the memory. */
bool edge_draw_start(edge_draw *draw, const spk_rule *rule, const places *from, const places *to,
                     uint64_t stream, spk_error *err);

/* Gives the spec its pre and post, which live in memory. */
bool draw_edges(edge_draw *draw, spk_projection_spec *spec, pool *memory, const spk_job *job, spk_error *err);

#endif
