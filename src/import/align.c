#include "import/align.h"

#include "network/depth.h"

static uint32_t least_steps(const model *m, const term *t)
{
    return !m->populations.items[t->source].late;
}

static bool find_depths(importer *im, model *m)
{
    VEC(depth_edge) edges = {0};
    uint32_t count = (uint32_t)m->populations.count, *depths = IMPORT_NEW(im, uint32_t, count);
    for (uint32_t i = 0; depths && i < count; i++) {
        const model_population *pop = &m->populations.items[i];
        depths[i] = m->clocked && !pop->host; /* a clock's first spike takes a step too */
        for (const term *t = pop->input.terms; t != flow_end(&pop->input); t++)
            if (!IMPORT_PUSH(im, &edges, (depth_edge){t->source, i, least_steps(m, t)}))
                return false;
    }
    if (!depths || !raise_depths(depths, count, edges.items, edges.count, im->err))
        return false;
    for (uint32_t i = 0; i < count; i++)
        m->populations.items[i].depth = depths[i];
    return true;
}

static bool accept_slow_loop(const importer *im, const model *m, const char *from, const char *to)
{
    if (!m->slow_loops)
        return fail_input(
            im->err, "it closes a loop through several populations, which takes the chip a step for each "
                     "and the trainer one in all; --framework nir accepts that");
    note(im->options, "\"%s\" to \"%s\" closes a loop, which takes a step for each of its populations", from,
         to);
    return true;
}

static bool align_term(importer *im, const model *m, const model_population *to, term *t)
{
    const model_population *from = &m->populations.items[t->source];
    double wait = from == to ? 0 : (double)to->depth - from->depth - least_steps(m, t);
    if (wait < 0)
        return accept_slow_loop(im, m, from->name, to->name);
    flow alone = {.shape = to->shape, .terms = t, .term_count = 1};
    values steps;
    if (!values_constant(im, wait, &steps) || !flow_delay(im, &alone, steps))
        return fail_within(im->err, "it must wait for a longer path: ");
    *t = alone.terms[0];
    return true;
}

bool model_align(importer *im, model *m)
{
    if (!find_depths(im, m))
        return false;
    for (model_population *to = m->populations.items; to < VEC_END(&m->populations); to++) {
        term *terms = flow_own_terms(im, &to->input);
        if (!terms)
            return false;
        for (term *t = terms; t < terms + to->input.term_count; t++)
            if (!align_term(im, m, to, t))
                return fail_within(im->err, "\"%s\" to \"%s\": ", m->populations.items[t->source].name,
                                   to->name);
    }
    return true;
}
