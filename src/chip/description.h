/* A chip's description: its default, its ranges, and the keys of its file. */
#ifndef CHIP_DESCRIPTION_H
#define CHIP_DESCRIPTION_H

#include "base/pool.h"
#include "chip/board.h"

enum { CHIP_FILE_VERSION = 1, EVENT_COUNT = sizeof(spk_event_costs) / sizeof(double), MOST_NAME_BYTES = 255 };

/* By resource, and by field of spk_event_costs. Both end with NULL. */
extern const char *const capacity_keys[SPK_RESOURCE_COUNT + 1], *const event_keys[EVENT_COUNT + 1];

/* The costs as an array, in the order of event_keys. */
typedef union event_table {
    spk_event_costs costs;
    double of[EVENT_COUNT];
} event_table;

/* The number is as a file gives it, so perhaps no whole one; NaN stands for any other kind of value. */
bool check_capacity(spk_resource resource, double number, spk_error *err);
bool check_mesh_size(const char *key, double number, spk_error *err);

bool chip_is_default(const spk_chip *chip);

/* Checks a chip, and copies it with its dead cores sorted and none twice. NULL is the default. */
spk_chip *chip_copy(const spk_chip *chip, pool *owner, spk_error *err);

#endif
