#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "chip/decode.h"
#include "support/small_image.h"
#include "support/suite.h"
#include "verify/list_cache.h"

enum { WORDS = 32 };

static uint64_t memory[WORDS];
static spk_format format;
static spk_core core = {.delay_bits = 6, .format_count = 1, .formats = &format, .memory = memory};
static decoded_list list;
static spk_error err;

static void append(uint32_t *position, uint32_t value, unsigned width)
{
    for (unsigned bit = 0; bit < width; bit++, ++*position)
        memory[*position / 64] |= (uint64_t)(value >> bit & 1) << *position % 64;
}

static spk_format random_format(rng *random)
{
    spk_format drawn = {.compression =
                            (uint8_t[]){SPK_SPARSE, SPK_RUNLENGTH, SPK_DENSE}[rng_below(random, 3)]};
    drawn.sign = SPK_MIXED + rng_below(random, 3);
    drawn.weight_bits = (uint8_t[]){1, 2, 3, 4, 5, 6, 8}[rng_below(random, 7)];
    drawn.weight_exp = (int)rng_below(random, drawn.sign == SPK_MIXED ? 14 : 15) - 7;
    drawn.delay_bits = rng_below(random, 7);
    drawn.index_bits = 6 + rng_below(random, 5);
    drawn.skip_bits = drawn.compression == SPK_RUNLENGTH ? 2 + rng_below(random, 4) : 0;
    drawn.index_offset = rng_below(random, 16);
    drawn.index_mult = rng_below(random, 16);
    return drawn;
}

/* Writes an entry a bit at a time, and works out its meaning in floating point. */
static void append_entry(uint32_t *position, uint32_t count, rng *random, decoded_synapse *meaning)
{
    uint32_t index = rng_below(random, 1U << format.index_bits);
    append(position, count, 6);
    append(position, 1, 4);
    append(position, index, format.compression == SPK_SPARSE ? 0 : format.index_bits);
    for (uint32_t i = 0; i < count; i++) {
        if (format.compression == SPK_SPARSE) {
            index = rng_below(random, 1U << format.index_bits);
            append(position, index, format.index_bits);
        } else {
            uint32_t skip = i == 0 ? 0 : format.skip_bits ? rng_below(random, 1U << format.skip_bits) : 1;
            append(position, skip, format.skip_bits);
            index += skip;
        }
        bool mixed = format.sign == SPK_MIXED;
        int field = (int)rng_below(random, 1U << format.weight_bits) - (mixed << (format.weight_bits - 1));
        uint32_t delay = rng_below(random, 1U << format.delay_bits);
        append(position, (uint32_t)field, format.weight_bits);
        append(position, delay, format.delay_bits);
        double weight = ldexp(format.sign == SPK_INHIBITORY ? -field : field,
                              8 - format.weight_bits + mixed + format.weight_exp);
        meaning[i] = (decoded_synapse){format.index_offset + index * (format.index_mult + 1U),
                                       (int16_t)floor(weight), delay};
    }
}

START_TEST(every_format_decodes_across_word_borders)
{
    rng random = {7};
    for (int round = 0; round < 2000; round++) {
        memset(memory, 0, sizeof memory);
        format = random_format(&random);
        uint32_t position = 64, count = 1 + rng_below(&random, SPK_MAX_ENTRY_SYNAPSES);
        decoded_synapse wanted[SPK_MAX_ENTRY_SYNAPSES], got[SPK_MAX_ENTRY_SYNAPSES];
        append_entry(&position, count, &random, wanted);
        core.word_count = (uint32_t)divide_up(position + 6, 64);

        list_decoder decoder;
        decoded_entry entry, closing;
        ck_assert(decode_start(&decoder, &core, 1, core.word_count - 1, &err) &&
                  decode_entry(&decoder, &entry, got, &err) && decode_entry(&decoder, &closing, got, &err));
        bool same = entry.count == count && entry.word == 1 && entry.bit == 0 &&
                    entry.bits == position - 64 && entry.format == &format && closing.count == 0 &&
                    closing.word * 64 + closing.bit == position;
        for (uint32_t i = 0; i < count; i++)
            same &= got[i].compartment == wanted[i].compartment && got[i].weight == wanted[i].weight &&
                    got[i].delay == wanted[i].delay;
        ck_assert_msg(same, "round %d", round);
    }
}
END_TEST

static const char *fault_in(uint64_t word)
{
    memory[0] = word;
    core.word_count = 1;
    return decode_list(&core, 0, 1, &list, &err) ? "" : err.message;
}
#define FAULT_IN(...) fault_in(pack_fields((const int[]){__VA_ARGS__, 0, 0}))

START_TEST(a_bad_entry_is_named_by_word_and_bit)
{
    format = (spk_format){SPK_RUNLENGTH, SPK_MIXED, 8, 7, .index_bits = 6, .skip_bits = 2};
    ck_assert_str_eq(FAULT_IN(61, 6), "word 0, bit 0: an entry of 61 synapses is over the limit of 60");
    ck_assert_str_eq(FAULT_IN(1, 6, 0, 4),
                     "word 0, bit 0: an entry has format 0, but the core has 1 formats, from 1 on");
    ck_assert_str_eq(FAULT_IN(1, 6, 1, 4, 0, 16, 1, 6, 2, 4),
                     "word 0, bit 26: an entry has format 2, but the core has 1 formats, from 1 on");
    ck_assert_str_eq(FAULT_IN(1, 6, 1, 4, 0, 6, 1, 2), "word 0, bit 0: the first skip of an entry is not 0");
    ck_assert_str_eq(FAULT_IN(1, 6, 1, 4, 0, 8, -128, 8),
                     "word 0, bit 0: weight -32768 is under the limit of -32767");
    ck_assert(!decode_list(&core, 0, 257, &list, &err));
    ck_assert_str_eq(err.message, "word 0: a list of 257 words is over the limit of 256");
}
END_TEST

START_TEST(a_list_needs_room_for_its_closing_count)
{
    format = (spk_format){SPK_DENSE, SPK_EXCITATORY, 1, .index_bits = 6};
    ck_assert_str_eq(FAULT_IN(42, 6, 1, 4, 3, 6), "");
    ck_assert(list.count == 42 && list.reach == 45);
    ck_assert_str_eq(FAULT_IN(43, 6, 1, 4), "word 0, bit 59: the list does not end before word 1");
    ck_assert_str_eq(FAULT_IN(49, 6, 1, 4), "word 0, bit 0: the list does not end before word 1");
    ck_assert_str_eq(FAULT_IN(0, 6), "");
    ck_assert(list.count == 0 && check_list_reach(&core, list.reach, SPK_MAX_BASE, &err));
}
END_TEST

START_TEST(the_cache_never_gives_a_list_that_was_overwritten)
{
    enum { LISTS = 6000, BITS = 40 }; /* more of both than it holds */
    static uint64_t words[2][LISTS / 2];
    static list_cache cache;
    format = (spk_format){SPK_DENSE, SPK_EXCITATORY, 1, -7, .index_bits = 6};
    rng random = {5};
    for (uint32_t i = 0; i < LISTS; i++)
        words[i % 2][i / 2] =
            pack_fields((const int[]){BITS, 6, 1, 4, 0, 6, 0, 0}) | rng_next(&random) >> (64 - BITS) << 16;
    bool same = true;
    for (int round = 0; same && round < 5 * LISTS; round++) {
        uint32_t index = rng_below(&random, 2), word = rng_below(&random, LISTS / 2);
        spk_core own = core;
        own.memory = words[index];
        own.word_count = LISTS / 2;
        const cached_list *got = cache_decode(&cache, index, &own, word, 1, &err);
        same = got && got->count == BITS;
        for (uint32_t i = 0; same && i < BITS; i++)
            same = cached_synapses(&cache, got)[i].weight == (int)(words[index][word] >> (16 + i) & 1);
    }
    ck_assert(same);
    ck_assert_uint_gt(cache.written, 2 * CACHED_SYNAPSES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_format_decodes_across_word_borders);
    tcase_add_test(tests, a_bad_entry_is_named_by_word_and_bit);
    tcase_add_test(tests, a_list_needs_room_for_its_closing_count);
    tcase_add_test(tests, the_cache_never_gives_a_list_that_was_overwritten);
}
