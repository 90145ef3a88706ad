/* A bank is the decoded synapse memory of all cores that have the same packed one. */
#ifndef RUN_BANK_H
#define RUN_BANK_H

#include "run/machine.h"

/* What the senders ask of the list that starts at a word. */
typedef struct list_demand {
    uint16_t length; /* the shortest of its axons' */
    uint8_t base;    /* the highest */
    bool used;
} list_demand;

typedef struct bank {
    pool memory;        /* its own, so that banks can be decoded at once */
    list_place *places; /* by word */
    VEC(uint16_t) lists;
    uint8_t max_delay;
} bank;

/* Fills places, lists and max_delay, from the words that some sender uses. Others may hold anything. */
bool bank_decode(bank *target, const spk_core *core, unsigned pair_bits, const list_demand *demands,
                 spk_error *err);

#endif
