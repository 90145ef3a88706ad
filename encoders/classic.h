/* The classic encoders: four rules for where to cut, and the merging of their formats. */
#ifndef ENCODERS_CLASSIC_H
#define ENCODERS_CLASSIC_H

#include "encoders/entry.h"

typedef struct classic_rule {
    spk_encoder encoder;
    unsigned limit;    /* of synapses in an entry */
    spk_format format; /* but for its compression and its widths of index and skip */
} classic_rule;

/* The compartments ascend, and the format can name them. Writes at most one entry for each synapse, and
 * returns their number. */
size_t classic_cut(const classic_rule *rule, const synapse *synapses, size_t count, entry *entries);

typedef struct merging_format {
    spk_format format;
    bool soft_reset;
    uint32_t becomes; /* after merging: the new place of the format that was added in this one */
} merging_format;

/* Distinct formats. */
typedef VEC(merging_format) format_merger;

/* Gives the place of this format, which is added if it is new. False if memory runs out. */
bool merger_add(format_merger *merger, pool *owner, const spk_format *format, bool soft_reset,
                uint32_t *place);

/* Merges them down to the limit. Those that are left are the first `count`; `becomes` stays valid beyond. */
bool merger_merge(format_merger *merger, size_t limit, spk_error *err);

/* As encode_lists. */
bool classic_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, pool *owner,
                         packed_lists *packed, spk_error *err);

#endif
