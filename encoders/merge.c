#include "base/error.h"
#include "encoders/classic.h"

bool merger_add(format_merger *merger, pool *owner, const spk_format *format, bool soft_reset,
                uint32_t *place)
{
    for (*place = 0; *place < merger->count; ++*place)
        if (formats_equal(&merger->items[*place].format, format) &&
            merger->items[*place].soft_reset == soft_reset)
            return true;
    return VEC_PUSH(owner, merger, (merging_format){*format, soft_reset, *place});
}

static bool same_but_widths(const merging_format *a, const merging_format *b)
{
    spk_format other = b->format;
    other.index_bits = a->format.index_bits;
    other.skip_bits = a->format.skip_bits;
    other.weight_bits = a->format.weight_bits;
    return formats_equal(&a->format, &other) && a->soft_reset == b->soft_reset;
}

static unsigned squared_length(int x, int y, int z)
{
    return (unsigned)(x * x + y * y + z * z);
}

/* Closeness is a fraction, and is compared as one. Ties go to the earliest pair. */
static bool closest_pair(const merging_format *formats, size_t count, size_t *kept, size_t *merged)
{
    unsigned least_apart = 1, least_size = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i + 1; k < count; k++) {
            if (!same_but_widths(&formats[i], &formats[k]))
                continue;
            const spk_format *a = &formats[i].format, *b = &formats[k].format;
            unsigned apart = squared_length(a->index_bits - b->index_bits, a->skip_bits - b->skip_bits,
                                            a->weight_bits - b->weight_bits);
            unsigned size = squared_length(a->index_bits + b->index_bits, a->skip_bits + b->skip_bits,
                                           a->weight_bits + b->weight_bits);
            if (apart * least_size < least_apart * size) {
                least_apart = apart;
                least_size = size;
                *kept = i;
                *merged = k;
            }
        }
    }
    return least_size > 0;
}

/* `becomes` stays in its place: it belongs to the format that was there at the start. */
static void absorb(merging_format *formats, size_t total, size_t *count, size_t kept, size_t merged)
{
    spk_format *a = &formats[kept].format, *b = &formats[merged].format;
    a->index_bits = MAX(a->index_bits, b->index_bits);
    a->skip_bits = MAX(a->skip_bits, b->skip_bits);
    a->weight_bits = MAX(a->weight_bits, b->weight_bits);
    --*count;
    for (size_t i = merged; i < *count; i++) {
        formats[i].format = formats[i + 1].format;
        formats[i].soft_reset = formats[i + 1].soft_reset;
    }
    for (size_t i = 0; i < total; i++) {
        uint32_t place = formats[i].becomes;
        formats[i].becomes = place == merged ? (uint32_t)kept : place - (place > merged);
    }
}

/* The formats that would be left if all merged that can, counted no further than `most`. */
static size_t count_kinds(const merging_format *formats, size_t count, size_t most)
{
    size_t kinds = 0;
    for (size_t i = 0; i < count && kinds < most; i++) {
        size_t first = 0;
        while (!same_but_widths(&formats[first], &formats[i]))
            first++;
        kinds += first == i;
    }
    return kinds;
}

bool merger_merge(format_merger *merger, size_t limit, spk_error *err)
{
    merging_format *formats = merger->items;
    size_t *count = &merger->count;
    if (count_kinds(formats, *count, limit + 1) > limit)
        return fail_as(err, SPK_NO_FIT,
                       "the synapse formats do not merge down to %zu: they differ in more than their widths",
                       limit);
    size_t total = *count, kept = 0, merged = 0;
    while (*count > limit && closest_pair(formats, *count, &kept, &merged))
        absorb(formats, total, count, kept, merged);
    return true;
}
