/* The words that a row's list takes: the one thing about rows that the planner estimates. The real encoder
 * packs a sample of the plan's lists, and any other list draws its size from the samples most like it. That
 * keeps their spread, which decides how much a group is padded. */
#ifndef MAPPER_PLAN_LIST_WORDS_H
#define MAPPER_PLAN_LIST_WORDS_H

#include "mapper/plan/plan.h"

/* A list's plain size is its bits in fields of fixed width. Lists are alike if their plain sizes are: to the
 * bit when short, and to a sixteenth of an octave beyond. */
enum { SHORT_LIST = 8, EXACT_BITS = 128, CLASS_BITS = 4, SIZE_CLASSES = EXACT_BITS + (32 << CLASS_BITS) };

typedef struct list_sample {
    uint32_t plain_bits, words;
} list_sample;

typedef struct word_table {
    const list_sample *samples;
    struct sample_range {
        uint32_t first, count;
        float extra_bits;    /* the mean of what their words hold beyond their plain sizes */
    } classes[SIZE_CLASSES]; /* one without samples borrows those of the nearest */
} word_table;

/* Sets the plan's `words`. */
bool word_table_fill(plan *of, spk_error *err);

/* What is known of a list without writing it. One of zeros is empty. */
typedef struct list_outline {
    uint32_t count;
    uint16_t lowest, highest; /* compartments */
    uint16_t magnitudes;      /* of its weights, ORed together; the next two are ORed too */
    uint8_t delays, signs;
} list_outline;

static inline void outline_place(list_outline *list, uint16_t compartment)
{
    list->lowest = list->count ? MIN(list->lowest, compartment) : compartment;
    list->highest = MAX(list->highest, compartment);
}

static inline void outline_add(list_outline *list, uint16_t compartment, int16_t weight, uint8_t delay)
{
    outline_place(list, compartment);
    list->count++;
    list->magnitudes |= (uint16_t)abs(weight);
    list->delays |= delay;
    list->signs |= 1 << (weight < 0);
}

/* A list's size in plain fields. A long one has the weight_bits of its source, as its outliers are patched.
 */
static inline uint32_t plain_bits(const list_outline *list, uint32_t weight_bits)
{
    uint32_t count = list->count, span = list->highest - list->lowest + 1U;
    uint32_t index = MAX(MIN_INDEX_BITS, bit_width(list->highest));
    if (count <= SHORT_LIST)
        weight_bits = bit_width(list->magnitudes >> __builtin_ctz(list->magnitudes)) + (list->signs == 3) +
                      bit_width(list->delays);
    if (count <= 1)
        return weight_bits + index;
    uint32_t indices = MIN(count * index, index + count * (bit_width(span / count) + 1));
    return MIN(count * weight_bits + indices, MAX(span, count) * weight_bits + index);
}

static inline uint32_t size_class(uint32_t bits)
{
    unsigned width = bit_width(bits);
    return bits < EXACT_BITS ? bits
                             : EXACT_BITS + ((width - bit_width(EXACT_BITS)) << CLASS_BITS) +
                                   (bits >> (width - 1 - CLASS_BITS)) % (1 << CLASS_BITS);
}

/* `chance` picks the sample. It is a hash of the list, so that equal lists get equal sizes. */
static inline uint32_t list_words_of(const word_table *table, uint32_t bits, uint32_t chance)
{
    struct sample_range alike = table->classes[size_class(bits)];
    list_sample drawn = table->samples[alike.first + (uint32_t)((uint64_t)chance * alike.count >> 32)];
    int64_t total = 64 * (int64_t)drawn.words + bits - drawn.plain_bits + chance % 64;
    return (uint32_t)MAX(1, total / 64);
}

/* What all but an eighth of such lists stay within. Groups are formed by this: by the drawn sizes they would
 * gather the lucky draws, and prove longer when built. */
static inline uint32_t list_words_to_expect(const word_table *table, uint32_t bits)
{
    return (uint32_t)MAX(1, (float)bits + table->classes[size_class(bits)].extra_bits + 64 * 7 / 8.0F) / 64;
}

#endif
