#include <string.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "mapper/cluster/cluster.h"
#include "support/suite.h"

/* A hypergraph under construction. Its vertices are shuffled, so that their numbers tell nothing. */
typedef struct sample {
    pool memory;
    rng random;
    hypergraph graph;
    uint32_t *label, *load, *order, *part_start, *part;
    uint8_t *size;
    VEC(uint32_t) start, pins, weights, sources;
} sample;

static sample new_sample(uint32_t vertices)
{
    sample s = {.random = {vertices}, .graph.vertex_count = vertices};
    s.label = POOL_NEW(&s.memory, uint32_t, vertices);
    s.order = POOL_NEW(&s.memory, uint32_t, vertices);
    s.part = POOL_NEW(&s.memory, uint32_t, vertices);
    s.graph.load = s.load = POOL_NEW(&s.memory, uint32_t, vertices);
    s.graph.size = s.size = POOL_NEW(&s.memory, uint8_t, vertices);
    ck_assert(VEC_PUSH(&s.memory, &s.start, 0) && !s.memory.failed);
    for (uint32_t v = 0; v < vertices; v++) {
        uint32_t other = rng_below(&s.random, v + 1);
        s.label[v] = s.label[other];
        s.label[other] = v;
        s.size[v] = 1;
    }
    return s;
}

static void add_pin(sample *s, uint32_t vertex)
{
    if (!VEC_PUSH(&s->memory, &s->pins, s->label[vertex]))
        ck_abort();
}

static void end_net(sample *s, uint32_t weight, uint32_t source)
{
    if (!VEC_PUSH(&s->memory, &s->start, s->pins.count) || !VEC_PUSH(&s->memory, &s->weights, weight) ||
        !VEC_PUSH(&s->memory, &s->sources, source == NO_VERTEX ? source : s->label[source]))
        ck_abort();
}

static clustering *study(sample *s, const spk_job *job, spk_error *err)
{
    s->graph.net_count = s->weights.count;
    s->graph.net_start = s->start.items;
    s->graph.pins = s->pins.items;
    s->graph.net_weight = s->weights.items;
    s->graph.net_source = s->sources.items;
    return clustering_create(&s->graph, job, err);
}

/* Checks that each vertex is in one part and that the sizes hold, and returns the largest load. */
static uint64_t check_parts(sample *s, part_limits limits)
{
    uint64_t largest = 0;
    memset(s->part, 0xff, s->graph.vertex_count * sizeof *s->part);
    ck_assert_uint_eq(s->part_start[0], 0);
    ck_assert_uint_eq(s->part_start[limits.parts], s->graph.vertex_count);
    for (uint32_t p = 0; p < limits.parts; p++) {
        uint64_t size = 0, load = 0;
        for (uint32_t i = s->part_start[p]; i < s->part_start[p + 1]; i++) {
            uint32_t v = s->order[i];
            if (s->part[v] != NO_VERTEX)
                ck_abort_msg("vertex %u stands twice", v);
            s->part[v] = p;
            size += s->size[v];
            load += s->load[v];
        }
        ck_assert_uint_le(size, limits.max_size);
        largest = MAX(largest, load);
    }
    return largest;
}

static bool cut_with(sample *s, clustering *clusters, part_limits limits, const spk_job *job, spk_error *err)
{
    s->part_start = POOL_NEW(&s->memory, uint32_t, limits.parts + 1);
    return clusters && clustering_cut(clusters, limits, s->order, s->part_start, job, err);
}

static uint64_t cut(sample *s, part_limits limits, int threads)
{
    spk_job job = {.threads = threads};
    spk_error err;
    clustering *clusters = study(s, &job, &err);
    ck_assert_msg(cut_with(s, clusters, limits, &job, &err), "%s", err.message);
    clustering_free(clusters);
    return check_parts(s, limits);
}

static uint64_t messages(sample *s)
{
    uint64_t total = 0;
    uint32_t *last_net = POOL_NEW(&s->memory, uint32_t, s->graph.vertex_count);
    for (uint32_t net = 0; net < s->graph.net_count; net++)
        for (uint32_t i = s->start.items[net]; i < s->start.items[net + 1]; i++) {
            uint32_t *last = &last_net[s->part[s->pins.items[i]]];
            total += *last != net + 1 ? s->weights.items[net] : 0;
            *last = net + 1;
        }
    return total;
}

/* Pins repeat now and then. */
static sample modules(uint32_t count, uint32_t each, uint32_t fan_out, uint32_t strays_in_100)
{
    sample s = new_sample(count * each);
    for (uint32_t v = 0; v < count * each; v++) {
        for (uint32_t i = 0; i < fan_out; i++) {
            uint32_t module =
                rng_below(&s.random, 100) < strays_in_100 ? rng_below(&s.random, count) : v / each;
            add_pin(&s, module * each + rng_below(&s.random, each));
        }
        end_net(&s, 1, v);
    }
    return s;
}

static sample plane(uint32_t side)
{
    sample s = new_sample(side * side);
    for (uint32_t v = 0; v < side * side; v++) {
        for (int i = 0; i < 30; i++) {
            uint32_t x = v % side + rng_below(&s.random, 7) - 3, y = v / side + rng_below(&s.random, 7) - 3;
            if (x < side && y < side)
                add_pin(&s, y * side + x);
        }
        end_net(&s, 1, v);
    }
    return s;
}

START_TEST(planted_modules_are_found_among_stray_pins)
{
    sample s = modules(12, 200, 20, 5);
    cut(&s, (part_limits){12, 200, UINT64_MAX, NULL}, 1);
    uint64_t found = messages(&s);
    for (uint32_t v = 0; v < 2400; v++)
        s.part[s.label[v]] = v / 200;
    ck_assert_uint_le(found, messages(&s));
    pool_free(&s.memory);
}
END_TEST

START_TEST(full_parts_of_a_plane_are_within_4_percent_of_squares)
{
    sample s = plane(64);
    cut(&s, (part_limits){16, 256, UINT64_MAX, NULL}, 1);
    uint64_t found = messages(&s);
    for (uint32_t v = 0; v < 64 * 64; v++)
        s.part[s.label[v]] = v / 64 / 16 * 4 + v % 64 / 16;
    ck_assert_uint_le(found, messages(&s) * 104 / 100);
    pool_free(&s.memory);
}
END_TEST

/* The share of the pins that lie on the chip of their source, after two cuts of a random graph. */
static double share_on_own_chip(const uint32_t *chip_of, bool told, int threads)
{
    enum { VERTICES = 4000, FAN_OUT = 8, PARTS = 16 };
    sample s = modules(1, VERTICES, FAN_OUT, 0);
    for (uint32_t v = 0; v < VERTICES; v++)
        s.load[v] = 100;
    spk_job job = {.threads = threads};
    clustering *clusters = study(&s, &job, NULL);
    ck_assert(clusters && clustering_order(clusters, PARTS, &job, NULL));
    clustering_skip_coarse_levels(clusters);
    part_limits limits = {PARTS, 300, 100 * VERTICES / PARTS, told ? chip_of : NULL};
    for (int i = 0; i < 2; i++)
        ck_assert(cut_with(&s, clusters, limits, &job, NULL));
    check_parts(&s, limits);
    double near = 0;
    for (uint32_t pin = 0; pin < s.pins.count; pin++)
        near += chip_of[s.part[s.pins.items[pin]]] == chip_of[s.part[s.sources.items[pin / FAN_OUT]]];
    clustering_free(clusters);
    pool_free(&s.memory);
    return near / (VERTICES * FAN_OUT);
}

START_TEST(parts_without_shape_keep_sources_on_the_chips_of_their_targets)
{
    const uint32_t chip_of[] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3};
    double near = share_on_own_chip(chip_of, true, 1);
    ck_assert_double_ge(near, share_on_own_chip(chip_of, false, 1) + 0.15);
    ck_assert_double_eq(near, share_on_own_chip(chip_of, true, 3));
}
END_TEST

START_TEST(the_thread_count_changes_nothing)
{
    sample one = plane(75), many = plane(75); /* enough pins for every pass to split */
    part_limits limits = {23, 250, UINT64_MAX, NULL};
    cut(&one, limits, 1);
    cut(&many, limits, 3);
    ck_assert_mem_eq(one.order, many.order, sizeof *one.order * 75 * 75);
    ck_assert_mem_eq(one.part_start, many.part_start, sizeof *one.part_start * 24);
    pool_free(&one.memory);
    pool_free(&many.memory);
}
END_TEST

START_TEST(an_earlier_cut_leaves_no_trace_in_a_later_one)
{
    sample fresh = plane(48), reused = plane(48);
    part_limits limits = {3, 800, UINT64_MAX, NULL};
    cut(&fresh, limits, 1);
    spk_job job = {.threads = 1};
    clustering *clusters = study(&reused, &job, NULL);
    ck_assert(cut_with(&reused, clusters, (part_limits){40, 60, UINT64_MAX, NULL}, &job, NULL));
    ck_assert(cut_with(&reused, clusters, (part_limits){4, 800, UINT64_MAX, NULL}, &job, NULL));
    ck_assert(cut_with(&reused, clusters, limits, &job, NULL));
    ck_assert_mem_eq(fresh.order, reused.order, sizeof *fresh.order * 48 * 48);
    clustering_free(clusters);
    pool_free(&fresh.memory);
    pool_free(&reused.memory);
}
END_TEST

START_TEST(one_part_is_ordered_with_neighbours_close)
{
    sample s = plane(32);
    cut(&s, (part_limits){1, 1024, UINT64_MAX, NULL}, 1);
    for (uint32_t i = 0; i < 1024; i++)
        s.part[s.order[i]] = i / 32;
    /* A shuffled order spreads a net over 16 of these stretches, and rows spread it over 6. */
    ck_assert_uint_le(messages(&s), 1024 * 7);
    pool_free(&s.memory);
}
END_TEST

START_TEST(loads_are_evened_out_where_heavy_vertices_cluster)
{
    sample s = _i ? plane(40) : modules(1, 1600, 200, 0);
    uint64_t total = 0;
    for (uint32_t v = 0; v < 1600; v++)
        total += s.load[s.label[v]] = (v < 400 ? 300 : 20) + rng_below(&s.random, 40);
    part_limits limits = {8, 204, total / 8 * 102 / 100, NULL};
    ck_assert_uint_le(cut(&s, limits, 1), limits.max_load * 102 / 100);
    pool_free(&s.memory);
}
END_TEST

START_TEST(a_heavy_net_outweighs_many_light_ones)
{
    sample s = modules(1, 1200, 5, 0);
    for (uint32_t v = 0; v < 1200; v++) {
        add_pin(&s, v);
        if (v % 300 == 299)
            end_net(&s, 5000, NO_VERTEX);
    }
    cut(&s, (part_limits){4, 300, UINT64_MAX, NULL}, 1);
    for (uint32_t v = 0; v < 1200; v++)
        ck_assert_uint_eq(s.part[s.label[v]], s.part[s.label[v / 300 * 300]]);
    pool_free(&s.memory);
}
END_TEST

/* Every `stride`th vertex, as a dense projection from 10,000 sources would reach them. */
static void add_dense_net(sample *s, uint32_t first, uint32_t stride)
{
    for (uint32_t v = first; v < s->graph.vertex_count; v += stride)
        add_pin(s, v);
    end_net(s, 10000, NO_VERTEX);
}

START_TEST(a_dense_projection_to_all_does_not_hide_the_plane)
{
    sample bare = plane(48), covered = plane(48);
    add_dense_net(&covered, 0, 1);
    cut(&bare, (part_limits){9, 256, UINT64_MAX, NULL}, 1);
    cut(&covered, (part_limits){9, 256, UINT64_MAX, NULL}, 1);
    ck_assert_uint_le(messages(&covered) - 9 * 10000UL, messages(&bare) * 105 / 100);
    pool_free(&bare.memory);
    pool_free(&covered.memory);
}
END_TEST

START_TEST(interleaved_targets_of_two_dense_projections_are_kept_apart)
{
    sample s = plane(48);
    add_dense_net(&s, 0, 2);
    add_dense_net(&s, 1, 2);
    cut(&s, (part_limits){8, 300, UINT64_MAX, NULL}, 1);
    uint64_t found = messages(&s);
    for (uint32_t v = 0; v < 48 * 48; v++)
        s.part[s.label[v]] = v / 48 / 24 * 4 + v % 48 / 24 * 2 + v % 2;
    ck_assert_uint_le(found, messages(&s) + 500);
    pool_free(&s.memory);
}
END_TEST

/* Vertices are dealt into parts first, so a cut exists. Most parts are exactly full, many nets are empty or
 * single, many vertices isolated, and the load limit cannot be kept. */
START_TEST(sizes_hold_in_tight_and_odd_cases)
{
    rng random = {_i};
    for (int trial = 0; trial < 100; trial++) {
        part_limits limits = {1 + rng_below(&random, 9), 1 + rng_below(&random, 24), rng_below(&random, 50),
                              NULL};
        uint8_t sizes[9 * 24];
        uint32_t count = 0, pairs_in_4 = rng_below(&random, 5);
        for (uint32_t p = 0; p < limits.parts; p++)
            for (uint32_t room = limits.max_size - (rng_below(&random, 4) == 0); room; room -= sizes[count++])
                sizes[count] = room > 1 && rng_below(&random, 4) < pairs_in_4 ? 2 : 1;
        sample s = new_sample(count);
        for (uint32_t v = 0; v < count; v++) {
            s.size[s.label[v]] = sizes[v];
            s.load[v] = rng_below(&random, 10);
        }
        for (uint32_t nets = rng_below(&random, count); nets > 0; nets--) {
            for (uint32_t pins = rng_below(&random, 5); pins > 0; pins--)
                add_pin(&s, rng_below(&random, count));
            end_net(&s, rng_below(&random, 3), nets % 2 ? NO_VERTEX : nets);
        }
        cut(&s, limits, 1);
        pool_free(&s.memory);
    }
}
END_TEST

START_TEST(what_cannot_fit_is_refused)
{
    sample s = modules(1, 3, 2, 0);
    memset(s.size, 2, 3);
    spk_error err;
    clustering *clusters = study(&s, NULL, &err);
    ck_assert(!cut_with(&s, clusters, (part_limits){2, 2 + _i, UINT64_MAX, NULL}, NULL, &err));
    ck_assert_int_eq(err.status, SPK_NO_FIT);
    clustering_free(clusters);
    pool_free(&s.memory);
}
END_TEST

static bool count_down(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    return --*(int *)context != 0;
}

START_TEST(cancelling_works_at_any_time)
{
    sample s = plane(16);
    bool finished = false;
    for (int patience = 1; !finished; patience += 1 + patience / 8) {
        int left = patience;
        spk_job job = {.threads = 1, .progress = count_down, .context = &left};
        spk_error err;
        clustering *clusters = study(&s, &job, &err);
        finished = cut_with(&s, clusters, (part_limits){4, 64, UINT64_MAX, NULL}, &job, &err);
        ck_assert(finished ? left > 0 : left == 0 && err.status == SPK_CANCELLED);
        clustering_free(clusters);
    }
    pool_free(&s.memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, planted_modules_are_found_among_stray_pins);
    tcase_add_test(tests, full_parts_of_a_plane_are_within_4_percent_of_squares);
    tcase_add_test(tests, parts_without_shape_keep_sources_on_the_chips_of_their_targets);
    tcase_add_test(tests, the_thread_count_changes_nothing);
    tcase_add_test(tests, an_earlier_cut_leaves_no_trace_in_a_later_one);
    tcase_add_test(tests, one_part_is_ordered_with_neighbours_close);
    tcase_add_loop_test(tests, loads_are_evened_out_where_heavy_vertices_cluster, 0, 2);
    tcase_add_test(tests, a_heavy_net_outweighs_many_light_ones);
    tcase_add_test(tests, a_dense_projection_to_all_does_not_hide_the_plane);
    tcase_add_test(tests, interleaved_targets_of_two_dense_projections_are_kept_apart);
    tcase_add_loop_test(tests, sizes_hold_in_tight_and_odd_cases, 0, 4);
    tcase_add_loop_test(tests, what_cannot_fit_is_refused, 0, 2);
    tcase_add_test(tests, cancelling_works_at_any_time);
}
