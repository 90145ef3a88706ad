/* A plan is the planner's one state: the core of each box and each loose neuron, and what each core uses.
 *
 * model/wiring.h defines boxes, loose neurons, kernels and rows, and model/assignment.h anchors and fixed
 * neurons. A core's gap is its empty compartments. */
#ifndef MAPPER_PLAN_PLAN_H
#define MAPPER_PLAN_PLAN_H

#include <math.h>

#include "chip/board.h"
#include "mapper/lists/workspace.h"
#include "mapper/model/box.h"

#define NONE UINT32_MAX

/* A core that was too full so often takes no more, or two could pass neurons to and fro for ever. */
enum { MOST_RELIEFS = 3 };

/* The resources before SPK_FORMATS add up over a core's neurons: compartments, words, axons and slots. */
enum { SUMMED = SPK_FORMATS };
/* So do the nanoseconds that a core spends receiving and sending in a step. The planner packs them like the
 * others, but a core that takes too long is still legal. */
enum { RECEIVING = SUMMED, SENDING, PACKED };

typedef struct usage {
    double of[PACKED];
    double messages; /* received when every source fires once */
} usage;

/* The terms on which a plan is made. Prices stand in for a core's limits, as in Lagrangian relaxation: shapes
 * are chosen for the fewest messages plus the price of what they use. */
typedef struct prices {
    double of[SUMMED]; /* of one unit, in messages; a compartment's is for leaving it empty */
    /* The share of each resource that an empty core holds back, so that later boxes can still fill its
     * compartments. It shrinks with the core's gap. */
    double headroom[SUMMED];
    double step; /* the time that a core may work; INFINITY without a budget */
    /* If set, kernels take each core to stay on the chip of its `site`. Otherwise they reserve the slots to
     * reach any chip, which leaves placement free. */
    bool chips_fixed;
} prices;

/* A box on a core. */
typedef struct piece {
    box box;
    usage kernels; /* its compartments, and what its kernels in and out take */
    usage use;     /* the same with a guess at its rows, which are counted only once all have cores */
    uint32_t core, next_on_core, next_in_cell;
} piece;

typedef struct core_plan {
    uint32_t first_piece, first_loose, loose_count;
    uint32_t fixed_count; /* of the loose neurons */
    spk_site site;        /* slots are counted for this; placement may find a better one */
    usage use, rows;      /* in all, and for rows alone */
    /* What it can hold. This differs from the chip's limits once it has been built, by what counts missed. */
    double capacity[PACKED];
    double real[SUMMED]; /* what it took when it was last built */
    double row_messages; /* that its rows send in a mean step */
    bool lacks_formats;
    uint8_t reliefs; /* how often it has had to give something up, as far as MOST_RELIEFS */
    kinds kinds;
    const region *region; /* where placement may put it; NULL for anywhere */
    uint32_t strides;     /* bit n is set if it has lists with a stride of n */
    uint32_t design;      /* see build/design.h; NONE until it is built, and again once it changes */
    uint64_t groups_hash; /* of the groups that send to it */
} core_plan;

/* A tiled population is a grid of cells of one shape. A cell is one piece, or several once it is cut. */
typedef struct tiling {
    box shape;
    uint32_t cell[AXES], cells[AXES]; /* their size, and how many */
    uint32_t *first_piece;            /* by cell */
    double messages;                  /* that a neuron sends through its kernels */
    double row_slots;                 /* that a neuron is known to need for its rows */
} tiling;

static inline uint32_t tiling_cells(const tiling *grid)
{
    return grid->cells[AXIS_Y] * grid->cells[AXIS_X] * grid->cells[AXIS_CHANNEL];
}

typedef struct neuron_ref {
    uint32_t population, neuron;
} neuron_ref;

/* What all plans for one wiring share. */
typedef struct planner {
    pool memory;
    const wiring *wires;
    const spk_job *job;
    const spk_chip *chip;
    double limit[SUMMED]; /* compartments at the fewest delay bits */
    bool has_kernels;
    bool bursts; /* kernels have measured rates, so steps will differ much from their mean */
    struct fixed_neurons {
        uint32_t chips;        /* up to the last that the assignment needs; 0 without one */
        neuron_ref *loose;     /* anchor by anchor */
        uint32_t *loose_start; /* by anchor */
        bool *has_boxes;       /* by anchor */
        box *models;           /* by population: one of its boxes if most of it is fixed; otherwise empty */
    } fixed;
    workspace *spaces; /* by worker */
    int space_count;
} planner;

/* After a failed allocation, memory.failed is set and the plan is incomplete. */
typedef struct plan {
    pool memory;
    const planner *shared;
    VEC(core_plan) cores;
    uint32_t *loose; /* neurons across populations, core by core */
    uint32_t loose_count;
    VEC(piece) pieces;
    tiling *tilings;       /* by population */
    uint32_t *pixel_atoms; /* as in address_book */
    uint32_t *spread;      /* by population: the cores that it is on, or about so many */
    struct row_reach {
        uint32_t cores; /* that a population's rows may reach, each counted once */
        uint32_t stamp; /* of the cores that were counted last */
    } * reach;
    uint32_t chips;      /* expected */
    bool homeless;       /* some region has more cores than sites */
    bool pressed_budget; /* a shorter limit gave boxes that overran it, so its spare cores are luck */
    prices prices;
    /* What counts have shown of groups so far. */
    struct group_record {
        double cost; /* the most memory that they took for the axons or slots saved, both in cores */
        bool futile; /* they saved next to no slots, so a core that can shed neurons does that instead */
    } groups;
    struct word_table *words; /* filled at the first count, so that later ones agree with it */
} plan;

/* Runs the statement after it for each piece of a core. */
#define FOR_EACH_PIECE(name, of_plan, core)                                                                  \
    for (piece * (name) = plan_piece(of_plan, (core)->first_piece); name;                                    \
         (name) = plan_piece(of_plan, (name)->next_on_core))

static inline piece *plan_piece(const plan *of, uint32_t index)
{
    return index == NONE ? NULL : &of->pieces.items[index];
}

static inline const node *plan_node(const plan *of, uint32_t population_index)
{
    return &of->shared->wires->nodes[population_index];
}

static inline uint32_t plan_chip(const plan *of, uint32_t core)
{
    return of->cores.items[core].site.chip;
}

static inline uint32_t plan_chips_for(const planner *shared, uint32_t cores)
{
    return MAX(board_chips_for(shared->chip, MAX(cores, 1)), shared->fixed.chips);
}

static inline uint32_t core_neurons(const planner *shared, const node *at)
{
    return core_compartments(shared->chip, at->delay_bits) / node_compartments(at);
}

/* For a neuron across populations: its core in every plan, or NOT_FIXED. */
static inline uint32_t neuron_anchor(const planner *shared, uint32_t neuron)
{
    return shared->wires->assigned.anchor_of ? shared->wires->assigned.anchor_of[neuron] : NOT_FIXED;
}

/* NULL if the population is not confined. */
static inline const region *population_region(const planner *shared, uint32_t population_index)
{
    return shared->wires->assigned.regions[population_index];
}

/* A core is pliable if a new cut could take loose neurons from it: it has several, and not all are fixed. */
static inline bool core_is_pliable(const core_plan *core)
{
    return core->loose_count > MAX(core->fixed_count, 1);
}

static inline void usage_add(usage *sum, const usage *more, double times)
{
    for (int resource = 0; resource < PACKED; resource++)
        sum->of[resource] += times * more->of[resource];
    sum->messages += times * more->messages;
}

/* The caller frees the planner and the plan's pool, also after a failure. */
bool planner_start(planner *shared, const wiring *wires, const spk_job *job, spk_error *err);
void planner_free(planner *shared);
bool plan_start(plan *made, const planner *shared, prices asked);

/* What one box may take of a resource. Where layers burst, it gets only a share of a core's time, so that
 * several layers meet on each core. */
static inline double box_limit(const planner *shared, const prices *asked, int resource)
{
    enum { LAYERS_MIXED = 3 };
    return resource < SUMMED ? shared->limit[resource] : asked->step / (shared->bursts ? LAYERS_MIXED : 1);
}

/* A plan is paced if it aims for the shortest step within a budget, rather than for the fewest cores. */
static inline bool plan_is_paced(const plan *of)
{
    return !isinf(of->prices.step);
}

/* The time of its busiest core, and that of each if all had the same work. */
double plan_step(const plan *of);
double plan_even_step(const plan *of);
void plan_set_step(plan *of, double step);
/* Notes in `spread` and `reach` that a population is on so many more cores. Calls about the same cores come
 * in a row, and have the same `stamp`, which is not 0. */
void plan_note_spread(plan *of, uint32_t population_index, uint32_t cores, uint32_t stamp);
/* Returns its index, or NONE. */
uint32_t plan_add_core(plan *to);
/* The core's kinds must have room for the piece's. */
void plan_seat_piece(plan *to, uint32_t index, uint32_t core);
/* Gives each loose neuron, by its index in `loose`, a new core. The plan must then be counted again. */
void plan_reseat_loose(plan *of, const uint32_t *core_of);
/* Sets a core's compartments, kinds and use from what is on it, and from its `rows`. */
void plan_sum_core(const plan *of, core_plan *core);
usage plan_total(const plan *of);
bool core_has_rows(const plan *of, const core_plan *core);

/* Whether all sites of the first are in the second. NULL is anywhere. */
bool region_within(const region *inner, const region *outer);
/* Whether the core's region suits the population. An empty core suits any, and takes on its region. */
bool core_admits(const plan *of, const core_plan *core, uint32_t population_index);

/* Adds the box's kinds to the set; false if a core could not hold them. */
bool box_kinds(const plan *of, const box *area, kinds *set);
/* Its bit for core_plan's `strides`. */
uint32_t piece_strides(const plan *of, const piece *item);
/* As box_place, but across populations; NONE if the box leaves that place empty. */
uint32_t box_neuron(const plan *of, const box *area, uint32_t i);
bool box_is_empty(const plan *of, const box *area);

/* The used share of what a core can hold. */
double core_load(const plan *of, const core_plan *core, spk_resource resource);
/* The summed resource with the highest load. */
spk_resource core_tightest(const plan *of, const core_plan *core);

static inline bool core_is_over(const plan *of, const core_plan *core)
{
    return core_load(of, core, core_tightest(of, core)) > 1;
}

/* Words are estimates with a margin, so a core that seems this much too full is built before it is judged. */
#define WORDS_IN_DOUBT 0.015

/* The share by which a core is over a limit even if its words were overestimated; 0 if it may fit. */
static inline double core_overload(const plan *of, const core_plan *core)
{
    double links = MAX(core_load(of, core, SPK_INPUT_AXONS), core_load(of, core, SPK_OUTPUT_SLOTS));
    return MAX(1, MAX(links, core_load(of, core, SPK_WORDS) - WORDS_IN_DOUBT)) - 1;
}

static inline double core_time(const core_plan *core)
{
    return MAX(core->use.of[RECEIVING], core->use.of[SENDING]);
}

static inline uint32_t core_gap(const plan *of, const core_plan *core)
{
    return core_compartments(of->shared->chip, kinds_delay_bits(&core->kinds)) -
           (uint32_t)core->use.of[SPK_COMPARTMENTS];
}

#endif
