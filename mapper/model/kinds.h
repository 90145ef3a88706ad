/* The kinds of neuron on a core: thresholds, profiles and the longest delay, which all have limits. */
#ifndef MAPPER_MODEL_KINDS_H
#define MAPPER_MODEL_KINDS_H

#include "chip/chip.h"

/* One of zeros is empty. */
typedef struct kinds {
    uint32_t thresholds[SPK_MAX_THRESHOLDS], profiles[SPK_MAX_PROFILES];
    uint8_t threshold_count, profile_count;
    uint8_t profile_use; /* a soft-reset profile counts twice */
    uint8_t delay_bits;
} kinds;

/* A profile as one number, without its threshold. */
static inline uint32_t profile_key(spk_profile profile)
{
    return (uint32_t)profile.current_decay << 20 | (uint32_t)profile.voltage_decay << 7 |
           (uint32_t)profile.refractory << 1 | profile.soft_reset;
}

/* The core's profiles that it takes. */
static inline uint32_t profile_key_use(uint32_t key)
{
    return 1 + (key & 1);
}

/* Both return false, and leave the set as it was, if a core could not hold the result. */
bool kinds_add(const spk_chip *chip, kinds *set, spk_profile profile, unsigned delay_bits);
bool kinds_merge(const spk_chip *chip, kinds *set, const kinds *more);

unsigned kinds_delay_bits(const kinds *set);

#endif
