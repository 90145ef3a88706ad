/* The rules for the rows of an assignment, whether a table or a caller gives them. */
#ifndef ASSIGNMENT_CHECK_H
#define ASSIGNMENT_CHECK_H

#include <synpack/map.h>

#include "base/pool.h"
#include "chip/board.h"
#include "network/network.h"

typedef struct assignment_check {
    const spk_network *network;
    const spk_chip *chip; /* a checked copy */
    /* By neuron across populations: the address of its core, plus 1; or 0 while no row has named it. */
    uint32_t *addresses;
} assignment_check;

bool assignment_check_start(assignment_check *check, const spk_network *network, const spk_chip *chip,
                            pool *owner, spk_error *err);
/* A neuron may stand again only with the same core. */
bool assignment_check_row(assignment_check *check, spk_home row, spk_error *err);

static inline spk_site site_at_address(const spk_chip *chip, uint32_t address)
{
    return (spk_site){address / chip_cores(chip), address % chip_cores(chip)};
}

#endif
