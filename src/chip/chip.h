/* Arithmetic on the chip's limits and its mesh. */
#ifndef CHIP_CHIP_H
#define CHIP_CHIP_H

#include <stdlib.h>

#include <synpack/chip.h>

/* The largest chip. Arrays of a fixed size and packed fields have room for it. */
enum {
    MOST_CHIP_CORES = 256,
    MOST_COMPARTMENTS = 4096,
    MOST_WORDS = 65536,
    MOST_INPUT_AXONS = 16384,
    MOST_OUTPUT_SLOTS = 16384,
    FEWEST_COMPARTMENTS = 64
};

enum {
    MIN_DELAY_BITS = 3,
    MAX_DELAY_BITS = 6,
    POP16_ATOMS = 32,
    POP16_AXONS = 1024,
    POP16_BASE_STEP = 4,
    POP32_ATOMS = 1024,
    MAX_STRIDE = 16, /* index_mult + 1 */
    MAX_INDEX_OFFSET = 15,
    MIN_INDEX_BITS = 6,
    USUAL_INDEX_BITS = 10, /* every chip has so many */
    MOST_INDEX_BITS = 12,
    MIN_SKIP_BITS = 2,
    MAX_SKIP_BITS = 5,
    MAX_WEIGHT_BITS = 8,
    ALL_WEIGHT_BITS = 0x17e, /* as a set: 1 to 6, and 8 */
    COUNT_BITS = 6,
    FORMAT_ID_BITS = 4
};

/* The ranges of a neuron's parameters, and of a weight's exponent. */
enum {
    MAX_THRESHOLD = 131071,
    MAX_CURRENT_DECAY = 4095,
    MAX_VOLTAGE_DECAY = 4096,
    MAX_REFRACTORY = 63,
    MAX_BIAS = 4095, /* and at least -4096 */
    MAX_BIAS_EXP = 7,
    MAX_WEIGHT_EXP = 7 /* and at least -7 */
};

enum {
    LOWEST_BIAS = -(MAX_BIAS + 1) * (1 << MAX_BIAS_EXP), /* with its exponent applied */
    HIGHEST_BIAS = MAX_BIAS << MAX_BIAS_EXP,
    MAX_INPUT_SUM = (1 << 15) - 1 /* of the weights that arrive in a step: 22 signed bits, in 64ths */
};

/* The sum of weights that may arrive in every step, without a wrap of the input or of the current. */
static inline int64_t largest_safe_sum(int32_t current_decay, int32_t bias_size)
{
    int64_t steady = (int64_t)((1 << 23) - 1 - bias_size) / 64 * (current_decay + 1) / 4096;
    return steady < MAX_INPUT_SUM ? steady : MAX_INPUT_SUM;
}

/* The nearest bias that a mantissa and an exponent can make. It must be within their range. */
static inline int32_t nearest_bias(int32_t bias)
{
    int32_t size = abs(bias), spacing = 1;
    while (size > MAX_BIAS * spacing && spacing < 1 << MAX_BIAS_EXP)
        spacing *= 2;
    size = (size + spacing / 2) & -spacing;
    return bias < 0 ? -size : size;
}

static inline uint32_t core_compartments(const spk_chip *chip, unsigned delay_bits)
{
    return chip->capacity[SPK_COMPARTMENTS] >> (delay_bits - MIN_DELAY_BITS);
}

static inline uint32_t core_capacity(const spk_chip *chip, spk_resource resource, unsigned delay_bits)
{
    return resource == SPK_COMPARTMENTS ? core_compartments(chip, delay_bits) : chip->capacity[resource];
}

static inline uint32_t compartments_of(const spk_core *core)
{
    return core->compartments ? core->compartments : core_compartments(spk_chip_default(), core->delay_bits);
}

_Static_assert(MOST_COMPARTMENTS == 1 << MOST_INDEX_BITS, "an index can name every compartment");
_Static_assert(MOST_WORDS - 1 <= UINT16_MAX && MOST_INPUT_AXONS <= UINT16_MAX &&
                   MOST_CHIP_CORES - 1 <= UINT8_MAX,
               "the public tables have room for a word, an axon and a core");

static inline unsigned chip_index_bits(const spk_chip *chip)
{
    unsigned bits = (unsigned)__builtin_ctz(chip->capacity[SPK_COMPARTMENTS]);
    return bits > USUAL_INDEX_BITS ? bits : USUAL_INDEX_BITS;
}

static inline bool chip_has_compression(const spk_chip *chip, spk_compression compression)
{
    return chip->compressions >> compression & 1;
}

static inline bool chip_has_axon_type(const spk_chip *chip, spk_axon_type type)
{
    return chip->axon_types >> type & 1;
}

/* The narrowest weight field of at least so many bits; 0 if there is none. */
static inline unsigned chip_weight_bits(const spk_chip *chip, unsigned bits)
{
    uint32_t wide_enough = bits <= MAX_WEIGHT_BITS ? chip->weight_bits >> bits << bits : 0;
    return wide_enough ? (unsigned)__builtin_ctz(wide_enough) : 0;
}

static inline unsigned chip_widest_weight(const spk_chip *chip)
{
    return 31 - (unsigned)__builtin_clz(chip->weight_bits);
}

static inline uint32_t longest_delay(unsigned delay_bits)
{
    return (1U << delay_bits) - 2;
}

/* The fewest delay bits of a core that takes this delay. */
static inline unsigned core_delay_bits(unsigned delay)
{
    unsigned bits = MIN_DELAY_BITS;
    while (longest_delay(bits) < delay)
        bits++;
    return bits;
}

/* A soft reset is a synapse from the neuron to itself for each delay below this. */
enum { RESET_SYNAPSES = 2 };

/* The first takes the threshold off. It passes through the current, so the second takes back what is left of
 * it after a step, which is 0 where the current does not last. */
static inline int32_t reset_weight(spk_profile profile, unsigned delay)
{
    int32_t threshold = (int32_t)profile.threshold;
    return delay ? (threshold * (MAX_CURRENT_DECAY - profile.current_decay) + 2048) >> 12 : -threshold;
}

static inline uint32_t axon_atoms(spk_axon_type type)
{
    return type == SPK_POP32 ? POP32_ATOMS : type == SPK_POP16 ? POP16_ATOMS : 1;
}

static inline uint32_t axon_slots(spk_axon_type type, bool other_chip)
{
    return (type == SPK_POP32 ? 2U : 1U) + other_chip;
}

/* Refuses a format that the chip does not have. */
bool check_format(const spk_chip *chip, const spk_format *format, spk_error *err);

/* For a core without its image: the default chip, with the core's compartments. */
spk_chip chip_of_core(const spk_core *core);
bool check_core_formats(const spk_chip *chip, const spk_core *core, spk_error *err);
/* Refuses more formats than the flat view has ids for. */
bool check_flat_formats(uint32_t count, spk_error *err);

/* What a user can do if it binds, as a clause. */
const char *resource_remedy(spk_resource resource);

#endif
