/* Seeded synapse lists of the kinds that the encoders meet, and a check of what they make of them. */
#ifndef TESTS_RANDOM_LISTS_H
#define TESTS_RANDOM_LISTS_H

#include "base/numbers.h"
#include "encoders/lists.h"

typedef enum list_kind {
    LISTS_DENSE,      /* bell-shaped weights within 255 */
    LISTS_DENSE_EVEN, /* the same, but even */
    LISTS_STRIDED,    /* runs in a few remainders of a stride */
    LISTS_PRUNED,     /* a tenth of the compartments */
    LISTS_DELAYED,    /* one weight a list, and delays 1 to 6 */
    LISTS_CLUMPED,    /* small weights of one sign, with a long tail */
    LISTS_TINY,       /* none or one synapse */
    LISTS_WILD,       /* any weights and delays, and repeated compartments; not for a classic encoder */
    LIST_KINDS
} list_kind;

/* The dense kinds have `width` compartments. */
synapse_list *random_lists(list_kind kind, size_t count, unsigned width, rng *generator, pool *owner);

/* Asserts that the formats are legal, and that each packed list decodes to its list, fills its words, and
 * names no later compartment and no other delay. */
void assert_packed_exactly(const spk_chip *chip, const synapse_list *lists, size_t count,
                           const packed_lists *packed);

#endif
