/* The host's work for one sample: its frames, and what they send into the first layer. */
#ifndef EVAL_FEED_H
#define EVAL_FEED_H

#include "eval/task.h"

/* A population that the input reaches. */
typedef struct fed_population {
    uint32_t population;
    float_ring ring;
    float *level; /* what arrives in the latest step, in weights; in the population's layout */
} fed_population;

/* One thread's. */
typedef struct sample_feed {
    const task *task;
    pool memory;
    uint32_t frame_count;
    uint32_t frames_at_once;
    size_t *starts; /* by frame, and one more */
    VEC(uint32_t) sources;
    VEC(float) values;
    float *scratch; /* zeros, for float_map_apply */
    float *dense;   /* two frames */
    VEC(fed_population) inlets;
    uint32_t *inlet_of;   /* by population: one more than its place in inlets, or 0 */
    uint32_t last_change; /* the step after which held values change no level */
} sample_feed;

/* The feed starts as zeros. The caller frees its memory. */
bool feed_start(sample_feed *f, const task *t, spk_error *err);
bool feed_load(sample_feed *f, size_t sample, spk_error *err);

/* What the input has in one of the trainer's steps; nothing after the last. */
active_set feed_frame(const sample_feed *f, uint32_t step);

/* Brings the levels to a step. Steps come in order, from 0. Returns false if no level can have changed. */
bool feed_advance(sample_feed *f, uint32_t step);

#endif
