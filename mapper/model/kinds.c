#include "mapper/model/kinds.h"

#include "base/numbers.h"

static bool holds(const uint32_t *values, size_t count, uint32_t value)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] == value)
            return true;
    return false;
}

static bool add_kind(const spk_chip *chip, kinds *set, uint32_t threshold, uint32_t key)
{
    bool new_threshold = !holds(set->thresholds, set->threshold_count, threshold);
    bool new_profile = !holds(set->profiles, set->profile_count, key);
    if ((new_threshold && set->threshold_count == chip->capacity[SPK_THRESHOLDS]) ||
        (new_profile && set->profile_use + profile_key_use(key) > chip->capacity[SPK_PROFILES]))
        return false;
    if (new_threshold)
        set->thresholds[set->threshold_count++] = threshold;
    if (new_profile) {
        set->profiles[set->profile_count++] = key;
        set->profile_use += profile_key_use(key);
    }
    return true;
}

bool kinds_add(const spk_chip *chip, kinds *set, spk_profile profile, unsigned delay_bits)
{
    if (!add_kind(chip, set, profile.threshold, profile_key(profile)))
        return false;
    set->delay_bits = MAX(set->delay_bits, delay_bits);
    return true;
}

bool kinds_merge(const spk_chip *chip, kinds *set, const kinds *more)
{
    kinds merged = *set;
    for (int i = 0; i < MAX(more->threshold_count, more->profile_count); i++)
        if (!add_kind(chip, &merged, more->thresholds[MIN(i, more->threshold_count - 1)],
                      more->profiles[MIN(i, more->profile_count - 1)]))
            return false;
    merged.delay_bits = MAX(set->delay_bits, more->delay_bits);
    *set = merged;
    return true;
}

unsigned kinds_delay_bits(const kinds *set)
{
    return MAX(set->delay_bits, MIN_DELAY_BITS);
}
