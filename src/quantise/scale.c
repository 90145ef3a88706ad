#include "quantise/scale.h"

#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "quantise/fold.h"

/* Half of the voltage's range, so that a voltage can overshoot, or fall as far below 0, unclamped. */
enum { HIGHEST_SCALED_THRESHOLD = MAX_THRESHOLD / 2 };
/* The input has 22 signed bits and the current 24, and both count 64ths of a weight. */
enum { LARGEST_INPUT = (1 << 15) - 1, LARGEST_CURRENT = (1 << 17) - 1 };
/* Any numbers lie on some very fine grid. Weights that were trained on a grid show it by their smallest being
 * at most so many steps. */
enum { PLAIN_GRID_STEPS = 16 };
/* A projection's error is the sum of its weights' errors over the sum of their magnitudes. Normally
 * distributed weights have about 1% at 8 bits. Bits are added until the error is fair, and past the tolerable
 * one it is another network. */
static const double FAIR_ERROR = 0.03, TOLERABLE_ERROR = 0.1;
/* Of a threshold that is rounded so that the weights need not be: as much as 8 bits cost the largest weight.
 */
static const double FINE_ERROR = 1.0 / 256;
/* The share by which a number may miss an integer and count as one. Text often has six digits. */
static const double WHOLE_TOLERANCE = 1e-5;

typedef struct scale_facts {
    scale_group *group;
    uint32_t bits; /* 0 if they are free */
    scale_choice found;
    double smallest_weight; /* that is not 0 */
    bool whole;             /* every number is an integer already */
    double levels[SPK_MAX_THRESHOLDS + 1];
    size_t level_count;
    bool exact;   /* the scale that was found rounds no weight */
    double error; /* or else that of the worst projection */
    const group_input *worst;
} scale_facts;

static void take_in(scale_facts *s, double *largest, double value)
{
    *largest = MAX(*largest, fabs(value));
    s->whole = s->whole && value == rint(value);
}

static bool measure_numbers(scale_facts *s)
{
    const scale_group *group = s->group;
    *s = (scale_facts){.group = s->group, .bits = s->bits, .smallest_weight = INFINITY, .whole = true};
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++)
        for (size_t i = 0; i < input->count; i++) {
            double weight = fabs(input_weight(group, input, i));
            if (!isfinite(weight)) {
                error_set(group->err, SPK_BAD_INPUT, " is not a finite number");
                return array_blame(&input->spec->weights, "weights", i, group->err) ||
                       fail_within(group->err, "from \"%s\": ", input->from->name);
            }
            take_in(s, &s->found.largest_weight, weight);
            s->smallest_weight = weight > 0 ? MIN(s->smallest_weight, weight) : s->smallest_weight;
        }
    const spk_array *thresholds = &group->spec->threshold;
    for (size_t i = 0, count = array_count(thresholds); i < count; i++)
        if (isfinite(array_real(thresholds, i)))
            take_in(s, &s->found.largest_threshold, array_real(thresholds, i));
    for (size_t i = 0; i < group->bias_count; i++) {
        if (!isfinite(group->biases[i]))
            return fail_input(group->err, "bias: %g is not a finite number", group->biases[i]);
        take_in(s, &s->found.largest_bias, group->biases[i]);
    }
    s->found.largest_bias = MAX(s->found.largest_bias, group->bias_room);
    s->level_count = list_thresholds(group, s->levels);
    return true;
}

static double weight_ceiling(const scale_facts *s, uint32_t bits)
{
    return MIN((1 << (bits - 1)) - 1, SPK_MAX_WEIGHT) / s->found.largest_weight;
}

static double threshold_ceiling(const scale_facts *s)
{
    double limit = s->group->spec->soft_reset ? SPK_MAX_WEIGHT : HIGHEST_SCALED_THRESHOLD;
    return limit / s->found.largest_threshold;
}

static double bias_ceiling(const scale_facts *s)
{
    return (MAX_BIAS << MAX_BIAS_EXP) / s->found.largest_bias;
}

static double highest_scale(const scale_facts *s, uint32_t bits)
{
    double ceiling = fmin(weight_ceiling(s, bits), fmin(threshold_ceiling(s), bias_ceiling(s)));
    return ceiling * (1 + NEGLIGIBLE_ERROR);
}

/* An error in the threshold is an error in every weight, so the scale makes it an integer. */
static double filling_scale(const scale_facts *s, uint32_t bits)
{
    double highest = highest_scale(s, bits), top = floor(highest * s->found.largest_threshold);
    return top >= 1 ? top / s->found.largest_threshold : highest;
}

/* The projection that rounding harms most, and its error. That is 1 only if every weight becomes 0. */
static double worst_error(const scale_facts *s, double scale, const group_input **worst)
{
    const scale_group *group = s->group;
    double highest = 0, all_errors = 0, all_magnitudes = 0;
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++) {
        if (input->from->host && group->bias_room > 0) /* the host then uses the unrounded weights */
            continue;
        double errors = 0, magnitudes = 0;
        for (size_t i = 0; i < input->count; i++) {
            /* Gains are divided out, or the neurons with the lowest thresholds would hide the others' loss.
             */
            double exact = input_weight(group, input, i) * scale, share = 1 / input_gain(group, input, i);
            errors += fabs(rint(exact) - exact) * share;
            magnitudes += fabs(exact) * share;
        }
        if (errors > highest * magnitudes) {
            highest = errors / magnitudes;
            *worst = input;
        }
        all_errors += errors;
        all_magnitudes += magnitudes;
    }
    return group->record->rates_alike && highest > 0 ? all_errors / all_magnitudes : highest;
}

static bool is_whole(double value)
{
    return fabs(value - rint(value)) <= WHOLE_TOLERANCE * fabs(value);
}

/* suspect is the weight that spoilt the last scale. Trying it first rejects most scales at once. */
static bool keeps_weights_whole(const scale_group *group, double scale, double *suspect)
{
    if (!is_whole(*suspect * scale))
        return false;
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++)
        for (size_t i = 0; i < input->count; i++)
            if (!is_whole((*suspect = input_weight(group, input, i)) * scale))
                return false;
    return true;
}

/* The lowest scale that makes every weight an integer, as for counts of synapses or after training on a
 * grid; or 0. */
static double grid_scale(const scale_facts *s, double highest)
{
    double suspect = s->found.largest_weight;
    for (int steps = 1; s->found.largest_weight > 0 && steps / s->smallest_weight <= highest; steps++)
        if (keeps_weights_whole(s->group, steps / s->smallest_weight, &suspect))
            return steps / s->smallest_weight;
    return 0;
}

static double threshold_error(const scale_facts *s, double scale)
{
    double worst = 0;
    for (size_t i = 0; i < s->level_count; i++) {
        double exact = s->levels[i] * scale;
        if (exact > 0 && isfinite(exact))
            worst = fmax(worst, fabs(rint(exact) - exact) / exact);
    }
    return worst;
}

/* The multiple of the grid that suits the thresholds: within the usual bits the highest that makes them
 * integers, or else the first from there on that rounds them finely. 0 if none is fair to them. */
static double exact_scale(const scale_facts *s, double grid, double usual, double highest)
{
    int filling = (int)(usual / grid), last = (int)(highest / grid);
    for (int multiple = filling; multiple > filling / 2; multiple--)
        if (threshold_error(s, multiple * grid) <= WHOLE_TOLERANCE)
            return multiple * grid;
    double best = 0, least = FAIR_ERROR;
    for (int multiple = MAX(filling, 1); multiple <= last && least > FINE_ERROR; multiple++)
        if (threshold_error(s, multiple * grid) < least)
            least = threshold_error(s, best = multiple * grid);
    return best;
}

/* The highest scale at which no neuron's input or current can wrap. A kernel counts whole, also at the
 * border. */
static bool find_safe_scale(scale_group *group, double *scale)
{
    const population *pop = group->outline;
    typedef double sums_by_sign[2];
    sums_by_sign *neurons = POOL_NEW(group->scratch, sums_by_sign, pop->size);
    sums_by_sign *channels = POOL_NEW(group->scratch, sums_by_sign, pop->channels);
    if (!neurons || !channels)
        return fail_memory(group->err);
    if (!group_find_targets(group))
        return false;
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++)
        for (size_t i = 0, count = shape_count(input->rank, input->shape); i < count; i++) {
            double weight = input_weight(group, input, i);
            double *sums = input->spec->type == SPK_PROJECTION_CONV ? channels[i % pop->channels]
                                                                    : neurons[input_target(group, input, i)];
            sums[weight < 0] += fabs(weight);
        }
    const spk_array *decays = &group->spec->current_decay;
    *scale = INFINITY;
    for (uint32_t neuron = 0; neuron < pop->size; neuron++) {
        double lost = decays->type ? (neuron_value(pop, decays, neuron) + 1) / (MAX_CURRENT_DECAY + 1) : 1;
        const double *kernel = channels[neuron_channel(pop, neuron)];
        double sum = fmax(neurons[neuron][0] + kernel[0], neurons[neuron][1] + kernel[1]);
        *scale = fmin(*scale, fmin(LARGEST_INPUT, LARGEST_CURRENT * lost) / sum);
    }
    return true;
}

static bool refuse_rounding(const scale_facts *s)
{
    const group_input *input = s->worst;
    spk_error *err = s->group->err;
    double largest = 0, ceiling = weight_ceiling(s, s->bits ? s->bits : MOST_WEIGHT_BITS);
    for (size_t i = 0; i < input->count; i++)
        largest = fmax(largest, fabs(input_weight(s->group, input, i)));
    const char *units = s->group->options->quantise
                            ? "check their units, or give a table's threshold with --neuron"
                            : "check their units, and the time step (--dt)";
    if (ceiling < fmin(threshold_ceiling(s), bias_ceiling(s)))
        error_set(err, SPK_BAD_INPUT, "another of %.4g; %s", s->found.largest_weight,
                  s->bits && s->bits < MOST_WEIGHT_BITS ? "give more --weight-bits, or none"
                                                        : "check their units");
    else if (threshold_ceiling(s) <= bias_ceiling(s))
        error_set(err, SPK_BAD_INPUT, "a threshold of %.4g; %s", s->found.largest_threshold, units);
    else
        error_set(err, SPK_BAD_INPUT, "a bias of %.4g; check their units", s->found.largest_bias);
    if (s->error == 1)
        return fail_within(err,
                           "rounding would turn every weight from \"%s\" into 0: they reach %.4g, beside ",
                           input->from->name, largest);
    return fail_within(
        err,
        "rounding would change the weights from \"%s\" by %.0f%%, unless --weight-bits accepts "
        "that: they reach %.4g, beside ",
        input->from->name, 100 * s->error, largest);
}

/* The fewest bits, from these on, that bring the error within the bound; or else the most that help. */
static uint32_t add_bits(scale_facts *s, uint32_t bits, double bound, double highest)
{
    while (s->error > bound && highest_scale(s, bits) < highest_scale(s, MOST_WEIGHT_BITS) &&
           highest_scale(s, bits + 1) <= highest)
        s->error = worst_error(s, filling_scale(s, ++bits), &s->worst);
    return bits;
}

/* Bits beyond the usual cost memory and bring the input nearer to wrapping. So they are taken for a fair
 * error or for exact weights while nothing can wrap, and past that only for a tolerable error, or for exact
 * weights where fair ones would need as many. */
static bool choose_bits_and_scale(scale_facts *s)
{
    uint32_t bits = s->bits ? s->bits : USUAL_WEIGHT_BITS;
    double usual = highest_scale(s, bits), highest = highest_scale(s, s->bits ? s->bits : MOST_WEIGHT_BITS);
    s->error = worst_error(s, filling_scale(s, bits), &s->worst);
    scale_facts unbound = *s;
    double fair = highest_scale(s, add_bits(&unbound, bits, FAIR_ERROR, highest)), safe = 0;
    double grid = grid_scale(s, fmin(highest, fmax(fair, PLAIN_GRID_STEPS / s->smallest_weight)));
    if (fmax(fair, grid > 0 ? exact_scale(s, grid, usual, highest) : 0) > usual &&
        !find_safe_scale(s->group, &safe))
        return false;
    double scale = grid == 0 ? 0 : exact_scale(s, grid, usual, fmin(highest, fmax(safe, fair)));
    s->exact = scale > 0;
    if (!s->exact) {
        bits = add_bits(s, bits, FAIR_ERROR, fmin(safe, highest));
        scale = filling_scale(s, add_bits(s, bits, TOLERABLE_ERROR, highest));
    }
    double threshold = s->found.largest_threshold * scale;
    bool snaps = threshold > 0 && is_whole(threshold); /* which keeps a float's noise out of the scale */
    s->found.scale = snaps ? rint(threshold) / s->found.largest_threshold : scale;
    return true;
}

static bool needs_no_scale(const scale_facts *s)
{
    double highest = highest_scale(s, s->bits ? s->bits : MOST_WEIGHT_BITS);
    return !isfinite(highest) ||
           (s->group->options->quantise && s->whole && highest >= 1 && s->level_count <= SPK_MAX_THRESHOLDS);
}

static bool fold_and_choose(scale_facts *s)
{
    if (s->level_count <= SPK_MAX_THRESHOLDS && !choose_bits_and_scale(s))
        return false;
    if (s->exact || s->level_count == 1)
        return true;
    return fold_thresholds(s->group) && measure_numbers(s) && choose_bits_and_scale(s);
}

bool scale_choose(scale_group *group, uint32_t bits, scale_choice *choice)
{
    scale_facts s = {.group = group, .bits = bits};
    if (!measure_numbers(&s))
        return false;
    s.found.scale = 1;
    if (needs_no_scale(&s))
        s.error = s.whole ? 0 : worst_error(&s, 1, &s.worst);
    else if (!fold_and_choose(&s))
        return false;
    *choice = s.found;
    return s.exact || (bits ? s.error < 1 : s.error <= TOLERABLE_ERROR) || refuse_rounding(&s);
}
