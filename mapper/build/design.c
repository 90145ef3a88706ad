#include "mapper/build/design.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/build/tables.h"
#include "mapper/lists/kernels.h"
#include "mapper/plan/seating.h"

/* A box's origin along an axis, or NONE if that makes no difference: all boxes that are clear of the padding
 * meet their kernels in the same way. */
static uint32_t place_that_matters(const plan *of, const box *area, int axis)
{
    for (const feed *kernel = plan_node(of, area->population)->kernels_in; kernel; kernel = kernel->next_in)
        if (box_window(area, kernel, plan_node(of, kernel->synapses.from)->pop, axis).clipped)
            return area->origin[axis];
    return NONE;
}

typedef struct box_key {
    uint32_t fields[8];
    box_order order;
    uint16_t split;
} box_key;

static box_key key_of(const plan *of, const seated_box *seated)
{
    const box *area = &seated->box;
    return (box_key){{area->population, seated->first_compartment, place_that_matters(of, area, AXIS_Y),
                      place_that_matters(of, area, AXIS_X), area->origin[AXIS_CHANNEL], area->size[AXIS_Y],
                      area->size[AXIS_X], area->size[AXIS_CHANNEL]},
                     area->order,
                     area->split};
}

/* Whether its lists may fit if they are encoded with few patches. Its boxes were counted that way already;
 * its rows would grow by about a ninth. */
static bool has_room_to_spare(const core_plan *core)
{
    return core->use.of[SPK_WORDS] + core->rows.of[SPK_WORDS] / 9 <
           core->capacity[SPK_WORDS] * (1 + WORDS_IN_DOUBT);
}

typedef struct designing {
    plan *of;
    const address_book *book;
    design_library *library;
    size_t first_new;
} designing;

static bool same_design(const void *context, uint32_t known, uint32_t item)
{
    const designing *work = context;
    const core_design *a = &work->library->designs.items[known], *b = &work->library->designs.items[item];
    if (a->boxes.count != b->boxes.count)
        return false;
    for (size_t i = 0; i < a->boxes.count; i++) {
        box_key left = key_of(work->of, &a->boxes.items[i]), right = key_of(work->of, &b->boxes.items[i]);
        if (memcmp(&left, &right, sizeof left) != 0)
            return false;
    }
    return true;
}

static bool assign_design(designing *work, uint32_t core_index)
{
    design_library *library = work->library;
    core_plan *core = &work->of->cores.items[core_index];
    seating *seats = &work->of->shared->spaces->seats;
    uint32_t fresh = (uint32_t)library->designs.count;
    if (!VEC_PUSH(&library->memory, &library->designs, (core_design){.core = core_index}))
        return false;
    core_design *design = &library->designs.items[fresh];
    design->has_rows = core_has_rows(work->of, core);

    uint64_t hash = 0;
    seat_boxes(work->of, core, seats);
    for (uint32_t i = 0; i < seats->box_count && seats->boxes[i].words; i++) {
        box_key key = key_of(work->of, &seats->boxes[i]);
        hash = hash_bytes(hash, &key, sizeof key);
        if (!VEC_PUSH(&design->memory, &design->boxes, seats->boxes[i]))
            return false;
    }
    core->design =
        design->has_rows ? fresh : intern(&library->known, &library->memory, hash, fresh, same_design, work);
    if (core->design == fresh)
        return true;
    pool_free(&design->memory);
    library->designs.count--;
    return true;
}

static bool gather_lists(const plan *of, const address_book *book, const core_plan *core, core_design *design,
                         workspace *space)
{
    const wiring *wires = of->shared->wires;
    blocks_clear(&space->blocks);
    for (uint32_t i = 0; i < design->boxes.count; i++) {
        const seated_box *seated = &design->boxes.items[i];
        for (const feed *kernel = wires->nodes[seated->box.population].kernels_in; kernel;
             kernel = kernel->next_in)
            if (!gather_kernel(&space->blocks, wires, book, kernel, &seated->box,
                               seated->first_compartment) ||
                !VEC_PUSH(&design->memory, &design->spans,
                          (inlet_span){kernel, i, (uint32_t)space->blocks.links.count}))
                return false;
    }
    if (!design->has_rows)
        return true;
    seat_core(of, core, &space->seats);
    return gather_rows(&space->rows, wires, book, space->seats.residents, space->seats.resident_count,
                       &space->blocks);
}

static bool build_design(void *context, size_t index, int worker, spk_error *err)
{
    const designing *work = context;
    core_design *design = &work->library->designs.items[work->first_new + index];
    const core_plan *core = &work->of->cores.items[design->core];
    workspace *space = &work->of->shared->spaces[worker];
    if (!gather_lists(work->of, work->book, core, design, space))
        return fail_memory(err);
    encoder_choice encoder = work->of->shared->wires->encoder;
    encoder.spares_synapses = plan_is_paced(work->of) && has_room_to_spare(core);
    return write_tables(space, encoder, design, err);
}

/* A design with rows serves only the core that it was made for, and only until that core changes. */
static void drop_outdated(const plan *of, design_library *library)
{
    for (uint32_t i = 0; i < library->designs.count; i++) {
        core_design *design = &library->designs.items[i];
        if (design->has_rows &&
            (design->core >= of->cores.count || of->cores.items[design->core].design != i))
            pool_free(&design->memory);
    }
}

bool design_cores(plan *of, const address_book *book, design_library *library, spk_error *err)
{
    designing work = {.of = of, .book = book, .library = library, .first_new = library->designs.count};
    drop_outdated(of, library);
    for (uint32_t i = 0; i < of->cores.count; i++)
        if (of->cores.items[i].design == NONE && !assign_design(&work, i))
            return fail_memory(err);
    return job_for_each(of->shared->job, "encode", library->designs.count - work.first_new, build_design,
                        &work, err);
}

void design_library_free(design_library *library)
{
    for (size_t i = 0; i < library->designs.count; i++)
        pool_free(&library->designs.items[i].memory);
    pool_free(&library->memory);
}

/* Unsigned arithmetic wraps, so this also shifts backwards. */
uint32_t span_shift(const plan *of, const core_design *design, const inlet_span *span,
                    const seated_box *boxes)
{
    const projection *conv = &span->kernel->synapses;
    const population *from = plan_node(of, conv->from)->pop;
    const uint32_t *own = boxes[span->box].box.origin, *model = design->boxes.items[span->box].box.origin;
    uint32_t rows = (own[AXIS_Y] - model[AXIS_Y]) * conv->y.stride * span->kernel->window[AXIS_Y];
    uint32_t columns = (own[AXIS_X] - model[AXIS_X]) * conv->x.stride * span->kernel->window[AXIS_X];
    return (rows * from->width + columns) * groups_per_pixel(from, of->pixel_atoms[conv->from]);
}
