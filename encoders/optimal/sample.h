/* A stratified sample of a core's lists, on which its formats are chosen. */
#ifndef ENCODERS_OPTIMAL_SAMPLE_H
#define ENCODERS_OPTIMAL_SAMPLE_H

#include "encoders/optimal/decompose.h"

/* What one pass over a core's lists shows. */
typedef struct core_survey {
    const spk_chip *chip;
    const synapse_list *lists; /* with their repeats summed */
    const uint8_t *strata;     /* by list: lists of one stratum are likely to want the same formats */
    size_t count;
    uint32_t longest, compartments;
    demand needs;
    last_resort resort; /* the caller finds it */
    /* The dense format that holds the largest padded group as it is; one of zeros if there is none. One list
     * in hundreds may need it, which a sample would miss; yet that list sets the length of all. */
    spk_format group_format;
    uint32_t draw; /* the seed of the sample */
    bool spares_synapses;
} core_survey;

/* False if memory runs out. */
bool survey_lists(encoder_choice choice, const synapse_list *lists, size_t count, pool *scratch,
                  core_survey *core);

typedef struct sampled_list {
    synapse_list list;
    uint32_t stands_for; /* so many of the core's lists */
} sampled_list;

enum { MAX_SAMPLE = 384 };

/* Returns their number. */
size_t sample_lists(const core_survey *core, sampled_list *sample);

#endif
