/* The classic encoders, which are those of Intel's NxTF: four greedy rules for where to cut, and the merging
 * of their formats. */
#ifndef ENCODERS_CLASSIC_CLASSIC_H
#define ENCODERS_CLASSIC_CLASSIC_H

#include "encoders/entry.h"

typedef struct classic_rule {
    spk_encoder encoder;
    unsigned limit;    /* of synapses in an entry */
    spk_format format; /* but for its compression and its widths of index and skip */
    bool soft_reset;
} classic_rule;

static inline spk_compression classic_compression(spk_encoder encoder)
{
    return encoder == SPK_ENCODER_SPARSE      ? SPK_SPARSE
           : encoder == SPK_ENCODER_RUNLENGTH ? SPK_RUNLENGTH
                                              : SPK_DENSE;
}

/* The compartments ascend, and the format can name them. Writes at most one entry for each synapse, and
 * returns their number. */
size_t classic_cut(const classic_rule *rule, const synapse *synapses, size_t count, entry *entries);

/* Widens the entries' formats until at most `limit` different ones are left. A failure changes none. */
bool merge_formats(entry *entries, size_t count, size_t limit, spk_error *err);

/* As encode_lists. */
bool classic_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, entry_sink sink,
                         spk_error *err);

#endif
