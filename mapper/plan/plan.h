/* A plan says which neurons share each core. Its costs are estimates, until building corrects them. */
#ifndef MAPPER_PLAN_PLAN_H
#define MAPPER_PLAN_PLAN_H

#include "mapper/lists/workspace.h"
#include "mapper/model/box.h"

#define NONE UINT32_MAX

/* The resources that add up are those before SPK_FORMATS. */
enum { COSTED = SPK_FORMATS };

/* Lists that need too many formats count as too long: the cure is the same, fewer neurons on the core. */
enum { WORDS_WITHOUT_FORMATS = 3 * SPK_MAX_WORDS / 2 };

/* Real cost over estimate. */
typedef struct correction {
    float of[COSTED];
} correction;

#define NO_CORRECTION ((correction){{1, 1, 1, 1}})

typedef struct cost {
    double use[COSTED];
    double messages; /* received when every source fires once */
} cost;

typedef struct neuron_ref {
    uint32_t population, neuron;
} neuron_ref;

/* A box of a tiled population, or a run of the sequence of all other neurons. The runs of a core share their
 * lists, so each costs what it adds to those before it. */
typedef struct piece {
    bool is_run;
    uint32_t first, count; /* a run */
    uint32_t guess;        /* how much of the run an empty core takes; 0 if unknown */
    box box;
    cost cost;
    correction scale; /* what building has shown */
    uint32_t next;    /* on the same core */
} piece;

typedef struct core_plan {
    uint32_t first_piece;
    uint32_t design; /* NONE until it is built, and again once it changes */
    cost cost;
    kinds kinds;
    uint32_t strides; /* a bit for each that its lists have */
    uint8_t sealed;   /* a bit for each resource that it was over: what it gave up must not come back */
    spk_resource stopped_by; /* what last kept it from taking more, if not the compartments */
} core_plan;

/* What a population sends, in axons per neuron. */
typedef struct outflow {
    double to_boxes, to_runs;
    const uint32_t *group_to_runs; /* by group; NULL if there are none */
    uint32_t finest_cut;           /* channels that a consumer's boxes keep together */
} outflow;

/* What all plans for one wiring share. */
typedef struct planner {
    pool memory;
    const wiring *wires;
    const spk_job *job;
    workspace *spaces; /* by worker */
    int space_count;
    /* What building an earlier plan has shown. */
    correction *box_scales; /* by population */
    correction run_scale;
} planner;

/* After a failed allocation, memory.failed is set and the plan is incomplete. */
typedef struct plan {
    pool memory;
    planner *shared;
    const neuron_ref *sequence;
    address *addresses; /* by population */
    outflow *outflows;  /* by population */
    VEC(piece) pieces;
    VEC(core_plan) cores;
    /* The part of its memory, axons and slots that a core may use while its compartments are empty. The rest
     * is kept for the neurons that will fill them. */
    double share;
    double chips; /* a guess, for the slots of axons between them */
} plan;

typedef VEC(piece) piece_list;

/* Runs the statement after it for each piece of a core. */
#define FOR_EACH_PIECE(name, of_plan, core)                                                                  \
    for (piece * (name) = plan_piece(of_plan, (core)->first_piece); name;                                    \
         (name) = plan_piece(of_plan, (name)->next))

static inline piece *plan_piece(const plan *of, uint32_t index)
{
    return index == NONE ? NULL : &of->pieces.items[index];
}

static inline const node *plan_node(const plan *of, uint32_t population_index)
{
    return &of->shared->wires->nodes[population_index];
}

static inline piece new_box(const planner *shared, box part)
{
    return (piece){.box = part, .scale = shared->box_scales[part.population]};
}

static inline piece new_run(const planner *shared, uint32_t first, uint32_t count)
{
    return (piece){.is_run = true, .first = first, .count = count, .scale = shared->run_scale};
}

/* Without cores, and with each neuron a group of its own unless a kernel reads it. */
bool plan_start(plan *made, planner *shared, double cores_guessed);
/* The arrays that addresses and outflows point to belong to the planner, and are shared. */
bool plan_copy(plan *made, const plan *model);

/* Returns its index, or NONE. */
uint32_t plan_add_core(plan *to);
/* The core's kinds must have room for the piece's. */
void plan_add_piece(plan *to, uint32_t core, piece added);
/* Moves a core's pieces to the end of the list, in the order in which they came. */
void plan_empty_core(plan *of, uint32_t core, piece_list *list);
void plan_drop_empty_cores(plan *of);
/* After a change to the costs of its pieces. */
void plan_sum_costs(const plan *of, core_plan *core);
cost plan_total(const plan *of);
/* The last one that is over a limit, or NULL. */
const core_plan *plan_overloaded_core(const plan *of);

/* Adds the piece's kinds to the set; false if a core could not hold them. */
bool piece_kinds(const plan *of, const piece *part, kinds *set);
uint32_t piece_population(const plan *of, const piece *part);
/* As in core_plan. */
uint32_t piece_strides(const plan *of, const piece *part);

/* The used part of a core's resource. */
double core_load(const core_plan *core, spk_resource resource);
/* Of those that add up. */
spk_resource core_tightest(const core_plan *core);

/* A resource presses on a core when this much of it is used. */
#define PRESSING_LOAD 0.8

/* What keeps a core from taking more; the compartments if nothing else does. */
spk_resource core_pressure(const core_plan *core);

static inline double core_peak_load(const core_plan *core)
{
    return core_load(core, core_tightest(core));
}

static inline uint32_t core_gap(const core_plan *core)
{
    return kinds_compartment_limit(&core->kinds) - (uint32_t)core->cost.use[SPK_COMPARTMENTS];
}

/* Slots that an output axon of this population takes, with the chance that it leaves the chip. */
double plan_axon_slots(const plan *of, uint32_t population_index);

#endif
