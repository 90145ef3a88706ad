/* An image, unpacked for execution.
 *
 * Cores are dealt out to shards, and a shard is one thread's work in a step: it delivers the messages of the
 * step before to its cores, updates their neurons, and posts the new spikes' messages to the shards of their
 * targets. So shards share no memory that they write, and meet only once a step.
 *
 * A lane is a compartment or, in a core that uses only its even ones, a pair of them. A group is LANES of
 * them. A unit is a core or a host block, and slots number the lanes and host neurons of all units. A ring
 * holds the sums of weights on their way, with a row for each coming step. */
#ifndef RUN_MACHINE_H
#define RUN_MACHINE_H

#include <stdalign.h>

#include "chip/chip.h"
#include "run/fusion.h"
#include "spikes/roster.h"

enum {
    CACHE_LINE = 64,
    LANES = 32,       /* compartments that are updated together: one word of a spike mask */
    BLOCK_WIDTH = 16, /* compartments that one block of weights covers */
    DECAY_BITS = 12,
    WEIGHT_SCALE = 64, /* from the units of weights and thresholds to those of the state */
    STATE_BITS = 24,
    MAX_VOLTAGE = (1 << (STATE_BITS - 1)) - 1,
    HOLD_BITS = 8,
    BASE_BITS = 8,
    RING_CELLS = MOST_COMPARTMENTS << MIN_DELAY_BITS, /* at most, whatever the core's delay bits */
    MAX_SHARDS = 64
};

_Static_assert(RING_CELLS <= 1 << 16 && LANES << MAX_DELAY_BITS <= RING_CELLS,
               "an offset in a ring has 16 bits");

/* The lanes of a row of its ring. A small core still has a whole group. */
static inline uint32_t ring_lanes(const spk_core *core, unsigned pair_bits)
{
    return core->compartments >> pair_bits > LANES ? core->compartments >> pair_bits : LANES;
}

typedef struct lane_state {
    alignas(CACHE_LINE) int32_t current[LANES];
    int32_t
        membrane[LANES]; /* the voltage, above HOLD_BITS that count the steps for which it is still held */
} lane_state;

/* Zeros stand for a compartment without a neuron, which the `neurons` mask silences. */
typedef struct lane_parameters {
    alignas(CACHE_LINE) int32_t bias[LANES];
    int32_t threshold[LANES];
    int32_t reset[LANES]; /* a spike's mask for the voltage, and its steps to hold, laid out as a membrane */
    int16_t current_kept[LANES], voltage_kept[LANES]; /* in 4096ths */
    uint32_t neurons;
    uint32_t remembering; /* those whose current lasts, or whose voltage can be held */
} lane_parameters;

/* A decoded list is a head, its blocks, then its single synapses. An offset is delay * the core's
 * lanes + lane. */
typedef struct list_head {
    uint16_t blocks, singles;
} list_head;

typedef struct weight_block {
    uint16_t offset;
    int16_t weights[BLOCK_WIDTH];
} weight_block;

typedef struct single_synapse {
    uint16_t offset;
    int16_t weight;
} single_synapse;

/* The receiving side of a core. */
typedef struct dendrites {
    const uint16_t *lists; /* cores with equal memory share them */
    /* The sums of weights on their way, a row for each coming step. The chip wraps 64 times the sum to 22
     * bits, which is the sum wrapped to 16. So they have 16 bits, or 32 if the core is watched for wraps. */
    void *ring;
    uint32_t ring_mask;
    uint8_t row_bits, max_delay;
    bool watched;
} dendrites;

static inline size_t sum_size(const dendrites *core)
{
    return core->watched ? sizeof(uint32_t) : sizeof(uint16_t);
}

typedef struct list_place {
    uint32_t start;    /* in the core's lists */
    uint32_t synapses; /* that the chip stores for it */
} list_place;

/* An output axon, joined with its input axon. */
typedef struct route {
    const list_place *places; /* by word, from the axon's first on */
    uint32_t target;          /* the core's index, above BASE_BITS for the axon's base */
    uint16_t length;
    uint8_t shard;
    uint8_t tile; /* the target's, or the sender's if the message leaves its chip */
} route;

typedef struct message {
    uint32_t list, target;
} message;

static inline list_place list_of_atom(const route *way, uint32_t atom)
{
    return way->places[atom * way->length];
}

static inline message message_on(const route *way, uint32_t atom)
{
    return (message){list_of_atom(way, atom).start, way->target};
}

typedef struct slot_sender {
    uint32_t first_route, route_count;
    uint32_t atom;
    uint32_t id; /* the roster's */
} slot_sender;

/* A core or a host block. Its lanes, or host neurons, are LANES * groups of the machine's slots. */
typedef struct unit {
    uint32_t first_group, groups, shard;
    route *routes; /* NULL if no spike goes by messages */
} unit;

/* Has room for every message that could be sent, so that a step cannot fail. */
typedef struct mailbox {
    message *messages;
    size_t count;
} mailbox;

enum { INPUT_WRAP, CURRENT_WRAP, WRAP_KINDS };
#define NO_WRAP UINT32_MAX

typedef struct shard {
    alignas(CACHE_LINE) uint32_t *units;
    uint32_t unit_count, neuron_count;
    uint32_t first_group, first_host_group, end_group; /* its cores' groups come first */
    uint64_t wrap_count;
    mailbox *outboxes[2]; /* for even and odd steps, by the target's shard */
    /* Of the latest step. */
    uint32_t *fired; /* ids, in any order; of fused neurons only with a meter */
    uint32_t fired_count;
    uint32_t first_wrap; /* the least id * WRAP_KINDS + kind, or NO_WRAP */
    size_t message_count;
} shard;

typedef struct machine {
    pool memory;
    roster roster;
    const struct inner_loops *loops;
    uint32_t step; /* the next one */
    uint32_t core_count, unit_count, group_count, shard_count;
    unit *units;
    dendrites *dendrites; /* by core */
    shard *shards;
    size_t *traffic; /* by the sender's shard, then the target's: the most messages in a step */
    const lane_parameters **parameters; /* by group, equal ones shared; NULL in a host block */
    lane_parameters **rewritten; /* by group: its own parameters, if the host may rewrite their biases */
    char *rings;
    size_t ring_bytes;
    lane_state *state;      /* by group */
    uint32_t *spike_counts; /* by slot */
    /* By id, the spikes of Poisson sources: in the latest draw, and since step 0. NULL without any. */
    uint32_t *drawn, *drawn_counts;
    uint32_t *injected;   /* by group: who sends a spike in the next step, whatever its state */
    slot_sender *senders; /* by slot */
    const fusion *fusion; /* or NULL */
    fused_spikes fused_spikes;
    uint32_t *slots; /* by id */
    struct bank *banks;
    uint32_t bank_count;
    struct direct *direct;   /* or NULL */
    struct sources *sources; /* or NULL */
    struct meter *meter;     /* NULL unless the steps are timed */
    double alone_until;      /* the team's, kept from one call to the next */
} machine;

/* How spikes reach their synapses. The results are the same. */
typedef enum delivery { QUICKEST_DELIVERY, BY_MESSAGES, DIRECTLY } delivery;

typedef struct machine_options {
    uint32_t most_shards;
    delivery delivery;
    bool with_sources; /* the image's Poisson sources, which need a meter */
} machine_options;

/* The machine starts as zeros, and needs machine_free also after a failure. */
bool machine_load(machine *chip, const spk_image *image, machine_options options, const spk_job *job,
                  spk_error *err);
/* A second machine at rest, on the tables of one that sends only messages, and must outlive it. It needs
 * machine_free likewise. */
bool machine_fork(machine *chip, const machine *original, spk_error *err);
void machine_free(machine *chip);

/* Back to before step 0. Biases stay as they were last set. */
void machine_reset(machine *chip);

/* Lets machine_set_bias change a population that is on the chip. */
bool machine_open_biases(machine *chip, uint32_t population, spk_error *err);

uint64_t machine_wrap_count(const machine *chip);
/* Fails with SPK_OVERFLOW if something wrapped in the step that was just done. */
bool machine_check_wraps(const machine *chip, const spk_image *image, spk_error *err);
/* Sets SPK_OVERFLOW, with the place, the cause and the remedies. Returns false. */
bool fail_overflow(const spk_image *image, spk_spike at, const char *cause, spk_error *err);

/* The estimate for these spikes per step, by id. */
bool machine_traffic(const machine *chip, const spk_image *image, const double *rates, const spk_job *job,
                     spk_traffic *traffic, spk_error *err);

/* The job, with no more threads than the machine has shards. */
spk_job machine_job(const machine *chip, const spk_job *job);

/* One shard's work in step chip->step. Different shards may run at once. */
void machine_run_shard(machine *chip, uint32_t index);

/* Sends the spikes injected into the host's neurons, and counts a step in which no core runs. */
void machine_send_ahead(machine *chip);

static inline void machine_inject(machine *chip, uint32_t id)
{
    uint32_t slot = chip->slots[id];
    chip->injected[slot / LANES] |= 1U << slot % LANES;
}

static inline int32_t machine_bias(const machine *chip, uint32_t id)
{
    return chip->parameters[chip->slots[id] / LANES]->bias[chip->slots[id] % LANES];
}

static inline void machine_set_bias(machine *chip, uint32_t id, int32_t bias)
{
    chip->rewritten[chip->slots[id] / LANES]->bias[chip->slots[id] % LANES] = bias;
}

static inline int32_t machine_current(const machine *chip, uint32_t id)
{
    return chip->state[chip->slots[id] / LANES].current[chip->slots[id] % LANES];
}

static inline int32_t machine_voltage(const machine *chip, uint32_t id)
{
    return chip->state[chip->slots[id] / LANES].membrane[chip->slots[id] % LANES] >> HOLD_BITS;
}

static inline void machine_set_voltage(machine *chip, uint32_t id, int32_t voltage)
{
    chip->state[chip->slots[id] / LANES].membrane[chip->slots[id] % LANES] = voltage * (1 << HOLD_BITS);
}

static inline uint32_t machine_spike_count(const machine *chip, uint32_t id)
{
    return chip->spike_counts[chip->slots[id]] + (chip->drawn_counts ? chip->drawn_counts[id] : 0);
}

/* Zeroed, and on cache lines of its own. It lasts as long as the machine. */
static inline void *machine_alloc(machine *chip, size_t count, size_t size)
{
    char *block = pool_alloc(&chip->memory, count * size / CACHE_LINE + 2, CACHE_LINE);
    return block ? block + -(uintptr_t)block % CACHE_LINE : NULL;
}

#endif
