/* Writing entries as bits. */
#ifndef ENCODERS_PACK_H
#define ENCODERS_PACK_H

#include "encoders/entry.h"

/* Gathers packed lists. A format gets its id when it is first used. */
typedef struct list_packer {
    pool *owner;
    packed_lists *packed;
    VEC(uint64_t) words;
    size_t list_count;
    bool soft_reset[SPK_MAX_FORMATS];
} list_packer;

/* False if memory runs out. */
bool packer_start(list_packer *packer, size_t list_count, pool *owner, packed_lists *packed);
/* For that many lists, with at most SPK_MAX_FORMATS formats. */
entry_sink packer_sink(list_packer *packer);

#endif
