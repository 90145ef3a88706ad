/* Sites that the cores may have, whatever their traffic. */
#ifndef MAPPER_PLACE_SITES_H
#define MAPPER_PLACE_SITES_H

#include "chip/board.h"

/* The sites that a core may take. With one, it is anchored. */
typedef struct region {
    uint32_t count;
    const spk_site *sites;  /* ascending and live */
    const char *population; /* one that is confined to it, for errors; NULL for an anchor */
} region;

static inline bool region_has(const region *whole, spk_site site)
{
    return bsearch(&site, whole->sites, whole->count, sizeof site, compare_sites);
}

/* Its sites on one chip, which may be none. */
region region_on_chip(const region *whole, uint32_t chip);

/* Gives each core a live site of its own, in its region unless that is NULL. Cores without a region take the
 * lowest that are left, in their order. With `chips`, each core stays on the one given there. Fails with
 * SPK_NO_FIT only if there is no such way. */
bool find_sites(const spk_chip *chip, const region *const *regions, uint32_t count, const uint32_t *chips,
                spk_site *sites, spk_error *err);

#endif
