/* The lists on which a core's formats are chosen. */
#ifndef ENCODERS_OPTIMAL_SAMPLE_H
#define ENCODERS_OPTIMAL_SAMPLE_H

#include "encoders/optimal/decompose.h"

/* What one pass over a core's lists shows. */
typedef struct survey {
    const spk_chip *chip;
    const synapse_list *lists; /* with their repeats summed */
    const uint8_t *kinds;      /* lists of one kind are likely to want the same formats */
    size_t count;
    uint32_t longest, compartments;
    demand needs;
    last_resort resort; /* the caller finds it */
    /* The dense format that holds the largest padded group as it is; one of zeros if there is none. A sample
     * seldom has the one list in hundreds that needs it, and that sets the length of all. */
    spk_format staple;
    uint32_t draw; /* the seed of the sample */
    bool spares_synapses;
} survey;

/* False if memory runs out. */
bool survey_lists(const spk_chip *chip, const synapse_list *lists, size_t count, pool *scratch, survey *core);

typedef struct sampled_list {
    synapse_list list;
    uint32_t weight; /* the lists that it stands for */
} sampled_list;

enum { MAX_SAMPLE = 384 };

/* Returns their number. */
size_t sample_lists(const survey *core, sampled_list *sample);

#endif
