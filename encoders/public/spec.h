/* A caller's list, checked and put in the encoders' terms. */
#ifndef ENCODERS_PUBLIC_SPEC_H
#define ENCODERS_PUBLIC_SPEC_H

#include <synpack/encode.h>

#include "encoders/classic/classic.h"

typedef struct checked_list {
    /* A classic encoder gets it as it was given. The optimal one gets it sorted, without weights of 0. */
    synapse_list list;
    const int32_t *kernel_ids; /* by compartment; NULL if there are none */
    classic_rule rule;         /* with mixed signs */
    bool shared_sign;
} checked_list;

bool check_list_spec(const spk_list_spec *spec, spk_encoder encoder, pool *owner, checked_list *checked,
                     spk_error *err);

/* 0 means the chip's limit. */
bool check_format_limit(uint32_t *max_formats, spk_error *err);

#endif
