/* The network's side of the books: one neuron's synapses, straight from the definition of each projection. */
#include "chip/chip.h"
#include "verify/ledger.h"

__attribute__((noinline)) static void add_stray(ledger *books, posting stray)
{
    (void)VEC_PUSH(&books->memory, &books->strays, stray);
}

/* Gives the change in the number of cells that are not 0. */
static inline int expect_synapse(ledger *books, uint32_t home, int32_t weight, uint32_t delay)
{
    const account *core = &books->accounts[home_core(home)];
    uint32_t cell = cell_of(core, home_compartment(home), delay);
    if (cell < core->cell_count)
        return add_to_cell(&core->cells[cell], -weight);
    if (weight)
        add_stray(books, (posting){.home = home, .delay = delay, .weight = -weight});
    return 0;
}

/* `count` weights from `first` on, whose targets' homes are `step` apart. */
static void expect_run(ledger *books, const projection *proj, size_t first, uint32_t count,
                       const uint32_t *homes, size_t step)
{
    const projection own = *proj; /* a copy, which the cells cannot alias */
    int64_t change = 0;
    for (size_t i = first; i < first + count; i++)
        change += expect_synapse(books, homes[(i - first) * step], own.weights[i], projection_delay(&own, i));
    books->unsettled += change;
}

static void expect_edges(ledger *books, const projection *proj, uint32_t neuron, const uint32_t *homes)
{
    int64_t change = 0;
    for (uint32_t i = proj->row_start[neuron]; i < proj->row_start[neuron + 1]; i++)
        change += expect_synapse(books, homes[proj->post[i]], proj->weights[i], projection_delay(proj, i));
    books->unsettled += change;
}

/* Walks the taps through which one source position reaches a target position. */
typedef struct tap_walk {
    uint32_t tap;
    int64_t target;
} tap_walk;

/* Moves on to the first tap, from the walk's own on, that hits one of `size` targets. False if none does. */
static bool find_hit(tap_walk *walk, const conv_axis *axis, uint32_t source, uint32_t size)
{
    for (; walk->tap < axis->taps; walk->tap++) {
        int64_t reach = (int64_t)source + axis->pad_before - (int64_t)walk->tap * axis->dilation;
        if (reach < 0)
            return false;
        walk->target = reach / axis->stride;
        if (reach % axis->stride == 0 && walk->target < size)
            return true;
    }
    return false;
}

static void expect_kernel(ledger *books, const projection *proj, const population *from, const population *to,
                          uint32_t neuron, const uint32_t *homes)
{
    uint32_t pixel = neuron_pixel(from, neuron), channel = neuron_channel(from, neuron);
    uint32_t source_y = pixel / from->width, source_x = pixel % from->width;
    uint32_t inputs = from->channels / proj->groups, outputs = to->channels / proj->groups;
    uint32_t input = channel % inputs, first_output = channel / inputs * outputs;
    size_t step = neuron_at(to, 0, 1);
    for (tap_walk y = {0}; find_hit(&y, &proj->y, source_y, to->height); y.tap++) {
        for (tap_walk x = {0}; find_hit(&x, &proj->x, source_x, to->width); x.tap++) {
            size_t first =
                (((size_t)y.tap * proj->x.taps + x.tap) * inputs + input) * to->channels + first_output;
            uint32_t target = neuron_at(to, (uint32_t)(y.target * to->width + x.target), first_output);
            expect_run(books, proj, first, outputs, homes + target, step);
        }
    }
}

void ledger_expect(ledger *books, const verifier *check, uint32_t population_index, uint32_t neuron)
{
    const spk_network *network = check->network;
    const population *from = &network->populations.items[population_index];
    const uint32_t *outgoing = check->first_outgoing + population_index;
    for (uint32_t i = outgoing[0]; i < outgoing[1]; i++) {
        const projection *proj = &network->projections.items[check->outgoing[i]];
        const population *to = &network->populations.items[proj->to];
        const uint32_t *homes = check->homes + to->first;
        switch (proj->type) {
        case SPK_PROJECTION_DENSE:
            expect_run(books, proj, (size_t)neuron * to->size, to->size, homes, 1);
            break;
        case SPK_PROJECTION_SPARSE:
            expect_edges(books, proj, neuron, homes);
            break;
        case SPK_PROJECTION_ONE_TO_ONE:
            expect_run(books, proj, neuron, 1, homes + neuron, 1);
            break;
        case SPK_PROJECTION_CONV:
            expect_kernel(books, proj, from, to, neuron, homes);
            break;
        }
    }
    for (unsigned delay = 0; from->soft_reset && delay < RESET_SYNAPSES; delay++)
        books->unsettled += expect_synapse(books, check->homes[from->first + neuron],
                                           reset_weight(neuron_profile(from, neuron), delay), delay);
}
