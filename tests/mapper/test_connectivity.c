#include "mapper/cluster/connectivity.h"
#include "support/suite.h"

enum { VERTICES = 600, NETS = 900, MOST_PARTS = 4 };

typedef struct fixture {
    pool memory;
    uint32_t start[NETS + 1], weight[NETS], part[VERTICES];
    incidence links;
    connectivity table;
    key_sums *pulls;
} fixture;

/* Nets have up to 12 pins, some repeated, but the last reaches everyone. Vertex 0 is in all of them. */
static void set_up(fixture *f, uint32_t parts, rng *random)
{
    uint32_t *pins = POOL_NEW(&f->memory, uint32_t, 12 * NETS + VERTICES), count = 0;
    for (uint32_t net = 0; net < NETS; net++) {
        uint32_t size = net + 1 < NETS ? 2 + rng_below(random, 11) : VERTICES;
        for (uint32_t i = 0; i < size; i++)
            pins[count++] = !i || size == VERTICES ? i : (net + rng_below(random, 20)) % VERTICES;
        f->start[net + 1] = count;
        f->weight[net] = 1 + rng_below(random, 3);
    }
    for (uint32_t v = 0; v < VERTICES; v++)
        f->part[v] = rng_below(random, parts);
    hypergraph graph = {.vertex_count = VERTICES,
                        .net_count = NETS,
                        .net_start = f->start,
                        .pins = pins,
                        .net_weight = f->weight};
    f->table.links = &f->links;
    f->pulls = sums_create(&f->memory, 1, parts);
    spk_job job = {.threads = 1};
    ck_assert(incidence_build(&f->memory, &graph, &f->links, &job, NULL));
    ck_assert(connectivity_build(&f->memory, &f->table, &(partition){.parts = parts, .part = f->part},
                                 f->pulls, &job, NULL));
}

static uint32_t true_pull(const fixture *f, uint32_t v, uint32_t part)
{
    uint32_t pull = 0;
    for (uint32_t net = 0; net < NETS; net++) {
        bool has_v = false, has_other = false;
        for (uint32_t i = f->start[net]; i < f->start[net + 1]; i++) {
            uint32_t pin = f->links.graph.pins[i];
            has_v |= pin == v;
            has_other |= pin != v && f->part[pin] == part;
        }
        pull += has_v && has_other ? f->weight[net] : 0;
    }
    return pull;
}

/* With two parts, the largest net has more pins in each than a pin_count can hold. */
START_TEST(pulls_stay_exact_as_vertices_move)
{
    const uint32_t parts = _i ? MOST_PARTS : 2;
    fixture f = {0};
    rng random = {parts};
    set_up(&f, parts, &random);
    for (int step = 0; step < 2000; step++) {
        uint32_t v = rng_below(&random, VERTICES), split = rng_below(&random, NETS);
        made_move made = {v, f.part[v], (f.part[v] + 1 + rng_below(&random, parts - 1)) % parts};
        connectivity_move(&f.table, made, 0, split);
        connectivity_move(&f.table, made, split, NETS);
        f.part[v] = made.to;
    }
    for (uint32_t v = 0; v < VERTICES; v += 7) {
        connectivity_pull(&f.table, v, f.part[v], f.pulls);
        for (uint32_t part = 0; part < parts; part++)
            ck_assert_float_eq(f.pulls->sum[part], (float)true_pull(&f, v, part));
        sums_clear(f.pulls);
    }
    pool_free(&f.memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pulls_stay_exact_as_vertices_move, 0, 2);
}
