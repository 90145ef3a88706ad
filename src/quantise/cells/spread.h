/* The mean and deviation of many values, for a note. */
#ifndef QUANTISE_CELLS_SPREAD_H
#define QUANTISE_CELLS_SPREAD_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* One of zeros is empty. The sums are of the differences from the first value, which keeps their digits. */
typedef struct spread {
    double count, first, sum, squares;
} spread;

/* Of values before rounding, and after. */
typedef struct change {
    spread given, became;
} change;

typedef struct change_text {
    char text[200];
} change_text;

static inline void spread_add(spread *values, double value)
{
    values->first = values->count++ ? values->first : value;
    double difference = value == values->first ? 0 : value - values->first;
    values->sum += difference;
    values->squares += difference * difference;
}

static inline void change_add(change *values, double given, double became)
{
    spread_add(&values->given, given);
    spread_add(&values->became, became);
}

/* "20", or with the standard deviation "20 ± 2". */
static inline change_text spread_text(const spread *values, const char *unit)
{
    change_text result;
    double shift = values->sum / values->count,
           deviation = sqrt(fabs(values->squares / values->count - shift * shift));
    if (deviation > 1e-6 * fabs(values->first + shift))
        snprintf(result.text, sizeof result.text, "%.4g ± %.3g%s", values->first + shift, deviation, unit);
    else
        snprintf(result.text, sizeof result.text, "%.4g%s", values->first + shift, unit);
    return result;
}

/* "tau_m 20 ms became 20.43", or "tau_refrac 2 ms stayed". The unit starts with its space. */
static inline change_text describe_change(const char *name, const change *values, const char *unit)
{
    change_text result, became = spread_text(&values->became, "");
    bool same = strcmp(spread_text(&values->given, "").text, became.text) == 0;
    snprintf(result.text, sizeof result.text, "%.20s %.40s %s%.40s", name,
             spread_text(&values->given, unit).text, same ? "stayed" : "became ", same ? "" : became.text);
    return result;
}

#endif
