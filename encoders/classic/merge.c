/* Merging formats as NxTF does, by agglomerative clustering: the two closest become one, with the larger of
 * each width, until few enough are left. */
#include "base/error.h"
#include "encoders/classic/classic.h"

typedef struct merging_format {
    spk_format format;
    bool soft_reset;
    uint32_t becomes; /* where the format that started in this place is now */
} merging_format;

typedef VEC(merging_format) format_set;

/* Gives the place of the entry's format, which is added if it is new. */
static bool find_format(format_set *set, pool *owner, const entry *source, uint32_t *place)
{
    for (*place = 0; *place < set->count; ++*place)
        if (formats_equal(&set->items[*place].format, &source->format) &&
            set->items[*place].soft_reset == source->soft_reset)
            return true;
    return VEC_PUSH(owner, set, (merging_format){source->format, source->soft_reset, *place});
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

/* The distance of widths a and b is |a - b|^2 / |a + b|^2, compared without dividing. Ties go to the earliest
 * pair. */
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

static void absorb(format_set *set, size_t total, size_t kept, size_t merged)
{
    merging_format *formats = set->items;
    spk_format *a = &formats[kept].format, *b = &formats[merged].format;
    a->index_bits = MAX(a->index_bits, b->index_bits);
    a->skip_bits = MAX(a->skip_bits, b->skip_bits);
    a->weight_bits = MAX(a->weight_bits, b->weight_bits);
    set->count--;
    for (size_t i = merged; i < set->count; i++) {
        formats[i].format = formats[i + 1].format;
        formats[i].soft_reset = formats[i + 1].soft_reset;
    }
    for (size_t i = 0; i < total; i++) {
        uint32_t place = formats[i].becomes;
        formats[i].becomes = place == merged ? (uint32_t)kept : place - (place > merged);
    }
}

static bool last_is_a_new_kind(const format_set *set)
{
    size_t first = 0, last = set->count - 1;
    while (!same_but_widths(&set->items[first], &set->items[last]))
        first++;
    return first == last;
}

/* Formats of one kind differ only in widths. Refuses as soon as there are more kinds than the limit, which
 * also bounds the set. */
static bool gather_formats(format_set *set, pool *owner, const entry *entries, size_t count, size_t limit,
                           uint32_t *places, spk_error *err)
{
    for (size_t i = 0, kinds = 0; i < count; i++) {
        size_t known = set->count;
        if (!find_format(set, owner, &entries[i], &places[i]))
            return fail_memory(err);
        if (set->count > known && last_is_a_new_kind(set) && ++kinds > limit)
            return fail_as(err, SPK_NO_FIT,
                           "the synapse formats do not merge down to the limit of %zu: more than that differ "
                           "in other things than their widths",
                           limit);
    }
    return true;
}

bool merge_formats(entry *entries, size_t count, size_t limit, spk_error *err)
{
    pool scratch = {0};
    format_set set = {0};
    uint32_t *places = POOL_NEW(&scratch, uint32_t, count);
    bool done =
        places ? gather_formats(&set, &scratch, entries, count, limit, places, err) : fail_memory(err);
    size_t total = set.count, kept = 0, merged = 0;
    while (done && set.count > limit && closest_pair(set.items, set.count, &kept, &merged))
        absorb(&set, total, kept, merged);
    for (size_t i = 0; done && i < count; i++)
        entries[i].format = set.items[set.items[places[i]].becomes].format;
    pool_free(&scratch);
    return done;
}
