#include "encoders/optimal/digits.h"

enum { HIGHEST_UNIT_BIT = 14 };

static int unit_of(const digits *all, unsigned place)
{
    return (int)all->needs[place].weights_ored;
}

/* What a digit takes of the rest that the ones before it have left. */
static int take_digit(const digits *all, unsigned place, int rest)
{
    if (all->style == DIGITS_AFTER_OFFSET && !place)
        return rest < 0 ? rest & -unit_of(all, 0) : 0;
    if (place + 1 == all->count)
        return rest;
    int next = unit_of(all, place + 1);
    if (all->style == DIGITS_BALANCED)
        return ((rest + next / 2) & (next - 1)) - next / 2;
    return rest % next;
}

static int digit_of(const digits *all, unsigned place, int weight)
{
    for (unsigned lower = 0; lower < place; lower++)
        weight -= take_digit(all, lower, weight);
    return take_digit(all, place, weight);
}

/* For a digit with values from lowest to highest. */
static void set_range(digits *all, unsigned place, int lowest, int highest, unsigned width)
{
    demand *own = &all->needs[place];
    const bool mixed = lowest < 0 && highest > 0;
    const int unit = unit_of(all, place), most_units = INT16_MAX / unit, fields = 1 << (width - mixed);
    own->lowest = MAX(MIN(lowest, 0), -unit * MIN(fields - !mixed, most_units));
    own->highest = MIN(MAX(highest, 0), unit * MIN(fields - 1, most_units));
    all->growth += (unsigned)MAX(lowest < 0 ? divide_up(-lowest, -own->lowest) : 0,
                                 highest > 0 ? divide_up(highest, own->highest) : 0);
}

/* Adds up to `most` digits for the demand. */
static void add_digits(digits *all, demand needs, unsigned width, unsigned most)
{
    const unsigned first = all->count, step = MAX(width, (unsigned)divide_up(demand_bits(needs), most));
    /* Balanced digits reach less far up than down, so the highest weights may carry into one more. */
    bool overflows = true;
    for (unsigned bit = demand_shift(needs);
         overflows && bit <= HIGHEST_UNIT_BIT && all->count < first + most; bit += step) {
        const unsigned place = all->count++;
        all->needs[place] = (demand){.weights_ored = 1U << bit, .delays_ored = needs.delays_ored};
        demand rest = {.weights_ored = 1U << bit};
        demand_add(&rest, digit_of(all, place, needs.lowest), 0);
        demand_add(&rest, digit_of(all, place, needs.highest), 0);
        overflows = demand_bits(rest) > step;
    }
    const unsigned last = all->count - 1;
    for (unsigned place = first; place < last; place++) {
        int next = unit_of(all, place + 1), largest = next - unit_of(all, place);
        if (all->style == DIGITS_BALANCED)
            set_range(all, place, -next / 2, largest - next / 2, width);
        else
            set_range(all, place, needs.lowest < 0 ? -largest : 0, needs.lowest < 0 ? 0 : largest, width);
    }
    /* The last digit rises with the weight. */
    set_range(all, last, digit_of(all, last, needs.lowest), digit_of(all, last, needs.highest), width);
}

bool digits_for(demand needs, unsigned width, unsigned max_formats, digits *made)
{
    *made = (digits){.style = !demand_is_mixed(needs) ? DIGITS_OF_MAGNITUDE
                              : width > 1             ? DIGITS_BALANCED
                                                      : DIGITS_AFTER_OFFSET};
    if (made->style == DIGITS_AFTER_OFFSET) {
        if (max_formats < 2)
            return false;
        const unsigned shift = demand_shift(needs),
                       bit = MIN(MAX(bit_width((unsigned)-needs.lowest - 1), shift), HIGHEST_UNIT_BIT);
        made->needs[made->count++] = (demand){.weights_ored = 1U << bit, .delays_ored = needs.delays_ored};
        set_range(made, 0, take_digit(made, 0, needs.lowest), 0, width);
        needs = (demand){0, MAX(needs.highest, (1 << bit) - (1 << shift)), 1U << shift, needs.delays_ored};
    }
    add_digits(made, needs, width, max_formats - made->count);
    return made->growth <= MOST_DIGIT_SYNAPSES;
}

uint32_t digit_synapses(const digits *all, unsigned place, synapse_list list, synapse *out)
{
    const demand own = all->needs[place];
    uint32_t count = 0;
    for (const synapse *s = list.synapses; s < list.synapses + list.count; s++) {
        for (int rest = digit_of(all, place, s->weight), share; rest; rest -= share, count++) {
            share = MIN(MAX(rest, own.lowest), own.highest);
            if (out)
                out[count] = (synapse){(int16_t)share, s->compartment, s->delay, 0};
        }
    }
    return count;
}
