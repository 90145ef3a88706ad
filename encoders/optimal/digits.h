/* Weights that are too wide for a chip's fields, as sums of digits. Each digit has a format, and a digit that
 * is too large for that takes several synapses. */
#ifndef ENCODERS_OPTIMAL_DIGITS_H
#define ENCODERS_OPTIMAL_DIGITS_H

#include "encoders/format.h"

typedef enum digit_style {
    DIGITS_OF_MAGNITUDE, /* all have the weight's sign */
    DIGITS_BALANCED,     /* signed digits, so that a small weight takes only the lowest */
    DIGITS_AFTER_OFFSET  /* for fields of one bit: a negative one comes first, and leaves a positive rest */
} digit_style;

typedef struct digits {
    demand needs[SPK_MAX_FORMATS]; /* of one synapse of each digit; weights_ored is its place value */
    unsigned count;
    unsigned growth; /* the most synapses for one weight */
    digit_style style;
} digits;

/* Beyond this, a weight is taken not to fit. */
enum { MOST_DIGIT_SYNAPSES = 64 };

/* The digits with the fewest synapses. False if so few formats would need more than MOST_DIGIT_SYNAPSES. */
bool digits_for(demand needs, unsigned width, unsigned max_formats, digits *made);

/* Writes the synapses of one digit of a list, and returns their number. `out` may be NULL. */
uint32_t digit_synapses(const digits *all, unsigned place, synapse_list list, synapse *out);

#endif
