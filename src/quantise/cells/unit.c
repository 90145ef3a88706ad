#include "quantise/cells/unit.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/numbers.h"

enum {
    SAMPLES = 1024, /* of a projection's weights: they give its mean error to a sixth of the tolerance */
    /* Inhibition can push a voltage far under the reset, and there it saturates at -MAX_THRESHOLD units. */
    SPANS_OF_ROOM = 8,
    FINE_THRESHOLD = 2048, /* rounding a threshold of half this changes it by 0.05% */
    COINCIDENT_SPIKES = 32 /* of the largest weight, that must fit a step even where all at once cannot */
};

/* What rounding may do to a projection, as shares of its weights. The error of the mean adds up over all
 * inputs, while the scatter adds only its square to their variance. */
#define MEAN_TOLERANCE 0.002
#define SCATTER_TOLERANCE 0.01
/* Harm is an error in multiples of its tolerance. If it is noticeable, a finer grain is taken even where sums
 * then have less room. If it is ruinous, the population is refused. */
#define NOTICEABLE_HARM 5
#define RUINOUS_HARM 50
/* What the decays' truncation may add up to, as a share of a span. */
#define TRUNCATION_TOLERANCE 0.001

typedef struct sample {
    double *sizes; /* in spans, ascending, and none 0 */
    uint32_t count;
    double sum, squares;
} sample;

/* Of the weights of one sign into one neuron, in spans. */
typedef struct signed_inflow {
    float volley; /* from all but Poisson sources at once */
    float poisson_mean, poisson_variance;
} signed_inflow;

typedef struct weight_survey {
    const cell_group *cells;
    sample *samples; /* by input */
    signed_inflow (*inflows)[SIGNS];
    double largest, largest_poisson;
} weight_survey;

static int compare_sizes(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* Reservoir sampling of the weights that are not 0. */
static bool sample_weights(const scale_group *group, const group_input *input, sample *taken)
{
    taken->sizes = POOL_NEW(group->scratch, double, MIN(input->count, SAMPLES));
    if (!taken->sizes)
        return fail_memory(group->err);
    rng generator = {0};
    for (size_t i = 0, seen = 0; i < input->count; i++) {
        if (array_real(&input->spec->weights, i) == 0)
            continue;
        size_t place = seen < SAMPLES ? seen : rng_below(&generator, (uint32_t)seen + 1);
        if (place < SAMPLES)
            taken->sizes[place] = fabs(input_weight(group, input, i));
        taken->count = (uint32_t)MIN(seen + 1, SAMPLES);
        seen++;
    }
    qsort(taken->sizes, taken->count, sizeof *taken->sizes, compare_sizes);
    for (uint32_t i = 0; i < taken->count; i++) {
        taken->sum += taken->sizes[i];
        taken->squares += taken->sizes[i] * taken->sizes[i];
    }
    return true;
}

static void add_inflow(weight_survey *found, const group_input *input)
{
    const scale_group *group = found->cells->group;
    double spikes = poisson_spikes(found->cells, input).most, largest = 0;
    for (size_t i = 0, count = shape_count(input->rank, input->shape); i < count; i++) {
        double weight = input_weight(group, input, i), size = fmin(fabs(weight), 2 * SPK_MAX_WEIGHT);
        signed_inflow *into = &found->inflows[input_target(group, input, i)][weight < 0];
        largest = MAX(largest, size);
        if (spikes < 0) {
            into->volley += (float)size;
        } else {
            into->poisson_mean += (float)(spikes * size);
            into->poisson_variance += (float)(spikes * size * size);
        }
    }
    found->largest = MAX(found->largest, largest);
    if (spikes >= 0)
        found->largest_poisson = MAX(found->largest_poisson, largest);
}

/* The largest threshold at which weights, biases and voltages all keep within the chip's ranges. */
static double highest_threshold(const weight_survey *found)
{
    const cell_group *cells = found->cells;
    double highest =
        MIN(MAX_THRESHOLD - 1, SPK_MAX_WEIGHT / found->largest); /* the very highest marks a read-out */
    for (uint32_t n = 0; n < cells->group->outline->size; n++) {
        const dynamics *own = dynamics_of(cells, n);
        double start = fabs(cell_value(cells, V_START, n) - own->zero_mv) / own->span_mv;
        double sunk = own->voltage_decay ? -own->bias * FULL_DECAY / own->voltage_decay
                      : own->bias < 0    ? SPANS_OF_ROOM
                                         : 0;
        highest =
            MIN(highest, (MAX_THRESHOLD - 1) /
                             MAX(start, fmax(sunk, 0) + (cells->bringer[INHIBITORY] ? SPANS_OF_ROOM : 0)));
        highest = MIN(highest, (HIGHEST_BIAS - fabs(own->truncated)) / STATE_PER_UNIT / fabs(own->bias));
    }
    return highest;
}

/* The largest at which a step's input fits, if at most so much arrives from other than Poisson sources. */
static double roomy_threshold(const weight_survey *found, double most_volley)
{
    double peak = 0;
    for (uint32_t n = 0; n < found->cells->group->outline->size; n++) {
        /* A current has four times the room of an input, and sums it over its time constant. */
        double lasting = FULL_DECAY / (dynamics_of(found->cells, n)->current_decay + 1) / 2;
        for (const signed_inflow *in = found->inflows[n]; in < found->inflows[n] + SIGNS; in++) {
            /* This bounds a Poisson count but for a chance of under 2^-32. */
            double poisson = in->poisson_mean * MAX(lasting, 1) + 7 * sqrtf(in->poisson_variance) +
                             8 * found->largest_poisson;
            peak = MAX(peak, MIN(in->volley, most_volley) + poisson);
        }
    }
    return MAX_INPUT_SUM / peak;
}

/* A decay rounds towards 0, which takes half of the state's least digit in each step. That adds up over the
 * time constants. Gives the least threshold beside which it is small. */
static double fine_threshold(const cell_group *cells)
{
    double lost = 0;
    for (const dynamics *own = cells->neurons; own < cells->neurons + cells->count; own++) {
        double in_current = has_current(cells) ? FULL_DECAY / (own->current_decay + 1) : 0;
        lost = MAX(lost, own->voltage_decay ? (1 + in_current) / 2 * FULL_DECAY / own->voltage_decay : 0);
    }
    return MAX(lost / STATE_PER_UNIT / TRUNCATION_TOLERANCE, FINE_THRESHOLD);
}

/* In tolerances, for the projection that suffers most. It stops once that is over `enough`. */
static double harm_of(const weight_survey *found, double grain, double enough, size_t *worst)
{
    double harm = 0;
    for (size_t k = 0; k < found->cells->group->inputs.count && harm <= enough; k++) {
        const sample *own = &found->samples[k];
        double sum = 0, squares = 0;
        for (uint32_t i = 0; i < own->count; i++) {
            double error = rint(own->sizes[i] / grain) * grain - own->sizes[i];
            sum += error;
            squares += error * error;
        }
        double own_harm = own->squares > 0 ? MAX(fabs(sum) / own->sum / MEAN_TOLERANCE,
                                                 sqrt(squares / own->squares) / SCATTER_TOLERANCE)
                                           : 0;
        *worst = own_harm > harm ? k : *worst;
        harm = MAX(harm, own_harm);
    }
    return harm;
}

/* The weight that is to be a whole number of grains. Where a projection's weights are all equal, their errors
 * add up, so the least such weight is taken. Without one, the least median. */
static double anchor_weight(const weight_survey *found)
{
    double least[2] = {INFINITY, INFINITY};
    for (size_t k = 0; k < found->cells->group->inputs.count; k++) {
        const sample *own = &found->samples[k];
        if (own->count) {
            double *rival = &least[own->sizes[0] != own->sizes[own->count - 1]];
            *rival = MIN(*rival, own->sizes[own->count / 2]);
        }
    }
    return isfinite(least[0]) ? least[0] : least[1];
}

static double choose_grain(const weight_survey *found, double finest, double roomy_grain)
{
    double anchor = anchor_weight(found), best = finest, least_harm = INFINITY;
    for (int divisor = 1; anchor / divisor >= finest && least_harm > 1; divisor++) {
        if (anchor / divisor < roomy_grain && least_harm <= NOTICEABLE_HARM)
            break;
        double harm = harm_of(found, anchor / divisor, least_harm, &(size_t){0});
        best = harm < least_harm ? anchor / divisor : best;
        least_harm = MIN(harm, least_harm);
    }
    return best;
}

static bool check_harm(const weight_survey *found, double grain)
{
    const scale_group *group = found->cells->group;
    size_t worst = 0;
    return harm_of(found, grain, INFINITY, &worst) <= RUINOUS_HARM ||
           fail_input(
               group->err,
               "cell: the weights from \"%s\" are too small beside its threshold, its i_offset or its other "
               "weights, and "
               "rounding would change them by over %g%%; they are in %s, and --weight-bits accepts any error",
               group->inputs.items[worst].from->name, 100 * RUINOUS_HARM * MEAN_TOLERANCE,
               has_current(found->cells) ? "nA" : "mV");
}

bool choose_unit(const cell_group *cells, uint32_t bits, cell_unit *unit)
{
    const scale_group *group = cells->group;
    weight_survey found = {.cells = cells,
                           .samples = POOL_NEW(group->scratch, sample, group->inputs.count),
                           .inflows =
                               pool_alloc(group->scratch, group->outline->size, sizeof *found.inflows)};
    if (!found.samples || !found.inflows)
        return fail_memory(group->err);
    for (size_t k = 0; k < group->inputs.count; k++) {
        if (!sample_weights(group, &group->inputs.items[k], &found.samples[k]))
            return false;
        add_inflow(&found, &group->inputs.items[k]);
    }
    double highest = floor(highest_threshold(&found)), wanted = roomy_threshold(&found, INFINITY);
    if (!(highest >= 1 / MEAN_TOLERANCE / NOTICEABLE_HARM / 2))
        return fail_input(
            group->err, "cell: a weight, i_offset, v_rest or v is hundreds of times the way from v_reset to "
                        "v_thresh, which is more than the chip holds; the units are mV, nA and nF");
    if (!bits) /* a user who gives bits wants room for sums instead */
        wanted = MAX(wanted,
                     MIN(fine_threshold(cells), roomy_threshold(&found, COINCIDENT_SPIKES * found.largest)));
    wanted = MIN(MAX(wanted, 1), highest);

    double finest = MAX(1 / highest, bits ? found.largest / ((1 << (bits - 1)) - 1) : 0);
    unit->grain = found.largest > 0 ? choose_grain(&found, finest, 1 / wanted) : finest;
    unit->units_per_grain = 1;
    while (2 * unit->units_per_grain / unit->grain <= wanted)
        unit->units_per_grain *= 2;
    unit->threshold = (int32_t)MAX(rint(unit->units_per_grain / unit->grain), 1);
    return bits || check_harm(&found, unit->grain);
}
