#include <string.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "chip/board.h"
#include "mapper/place/place.h"
#include "support/suite.h"

/* The edge from one core to another, in the numbering of the test; no axons means no edge. */
typedef core_edge edge_rule(uint32_t from, uint32_t to);

typedef struct board {
    pool memory;
    core_graph graph;
    spk_chip chip;
    uint32_t *label, *spare;
    const region **regions;
    spk_site *first_sites, *sites;
} board;

/* The cores are shuffled, so that their numbers tell nothing. */
static board new_board(uint32_t count, edge_rule *edge_between)
{
    board b = {.graph.core_count = count, .chip = *spk_chip_default()};
    rng random = {count};
    uint32_t *start = POOL_NEW(&b.memory, uint32_t, count + 1),
             *origin = POOL_NEW(&b.memory, uint32_t, count);
    b.label = POOL_NEW(&b.memory, uint32_t, count);
    b.sites = POOL_NEW(&b.memory, spk_site, count);
    b.graph.first_sites = b.first_sites = POOL_NEW(&b.memory, spk_site, count);
    b.graph.regions = b.regions = POOL_NEW(&b.memory, const region *, count);
    b.graph.spare_slots = b.spare = POOL_NEW(&b.memory, uint32_t, count);
    for (uint32_t core = 0; core < count; core++) {
        uint32_t other = rng_below(&random, core + 1);
        origin[core] = origin[other];
        origin[other] = core;
        b.spare[core] = UINT32_MAX;
    }
    for (uint32_t core = 0; core < count; core++)
        b.label[origin[core]] = core;
    VEC(core_edge) edges = {0};
    for (uint32_t from = 0; from < count; from++) {
        for (uint32_t to = 0; to < count; to++) {
            core_edge edge = edge_between(origin[from], origin[to]);
            edge.target = to;
            if (from != to && edge.axons && !VEC_PUSH(&b.memory, &edges, edge))
                ck_abort();
        }
        start[from + 1] = edges.count;
    }
    b.graph.edge_start = start;
    b.graph.edges = edges.items;
    return b;
}

typedef struct costs {
    uint64_t missing_slots, crossing, hops;
} costs;

static bool start(board *b, spk_error *err)
{
    b->graph.chip = &b->chip;
    return find_sites(&b->chip, b->regions, b->graph.core_count, NULL, b->first_sites, err);
}

/* Also checks that the sites are distinct, live, in their regions, and on the fewest chips. */
static costs place(board *b, int threads)
{
    spk_job job = {.threads = threads};
    ck_assert(start(b, NULL) && place_cores(&b->graph, b->sites, &job, NULL));
    uint32_t chips = board_chips_for(&b->chip, b->graph.core_count), cores = chip_cores(&b->chip);
    for (uint32_t core = 0; core < b->graph.core_count; core++)
        chips = MAX(chips, b->regions[core] ? b->first_sites[core].chip + 1 : 0);
    bool *taken = POOL_NEW(&b->memory, bool, (size_t)chips *cores);
    costs total = {0};
    for (uint32_t core = 0; core < b->graph.core_count; core++) {
        const region *own = b->regions[core];
        spk_site from = b->sites[core];
        uint32_t extra_slots = 0;
        ck_assert(from.chip < chips && from.core < cores && !taken[from.chip * cores + from.core] &&
                  !site_is_dead(&b->chip, from));
        ck_assert(!own || region_has(own, from));
        taken[from.chip * cores + from.core] = true;
        for (uint32_t e = b->graph.edge_start[core]; e < b->graph.edge_start[core + 1]; e++) {
            core_edge edge = b->graph.edges[e];
            spk_site to = b->sites[edge.target];
            if (from.chip == to.chip) {
                total.hops += edge.traffic * mesh_hops(&b->chip, from.core, to.core);
            } else {
                total.crossing += edge.traffic;
                extra_slots += edge.axons;
            }
        }
        total.missing_slots += extra_slots - MIN(extra_slots, b->spare[core]);
    }
    return total;
}

static core_edge chain(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = to == from + 1, .traffic = 1};
}

static core_edge grid_16_wide(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = to == from + 16 || (to == from + 1 && to % 16), .traffic = 1};
}

static core_edge fours(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = from / 4 == to / 4, .traffic = (uint64_t)1 << (from / 4 % 8 * 5)};
}

static core_edge all_to_all(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = 1, .traffic = from / 100 == to / 100 ? 2 : 1};
}

static core_edge silent(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = from % 3 == to % 5};
}

/* Cheapest to cut in the middle, where the link has many axons. */
static core_edge chain_with_quiet_link(uint32_t from, uint32_t to)
{
    return (core_edge){.axons = to != from + 1 ? 0 : to == 100 ? 50 : 1, .traffic = to == 100 ? 1 : 1000};
}

START_TEST(every_core_gets_its_own_site_on_the_fewest_chips)
{
    static const uint32_t counts[] = {0, 1, 4, 5, 127, 128, 129, 256, 257};
    board b = new_board(counts[_i], silent);
    place(&b, 1);
    pool_free(&b.memory);
}
END_TEST

START_TEST(cores_that_talk_only_to_each_other_share_a_tile_at_any_rate)
{
    board b = new_board(_i ? 256 : 24, fours);
    costs found = place(&b, 1);
    ck_assert_uint_eq(found.crossing, 0);
    ck_assert_uint_eq(found.hops, 0);
    pool_free(&b.memory);
}
END_TEST

START_TEST(a_chain_is_cut_once_per_chip_and_laid_out_as_a_path)
{
    const uint32_t chips = _i;
    board b = new_board(128 * chips, chain);
    costs found = place(&b, 1);
    ck_assert_uint_eq(found.crossing, chips - 1);
    ck_assert_uint_le(found.hops, chips * 31 * 110 / 100);
    pool_free(&b.memory);
}
END_TEST

START_TEST(a_grid_is_not_folded)
{
    board b = new_board(128, grid_16_wide);
    ck_assert_uint_eq(place(&b, 1).hops, 7 * 8 + 3 * 16);
    pool_free(&b.memory);
}
END_TEST

START_TEST(faint_structure_in_a_complete_graph_decides_the_chips)
{
    board b = new_board(300, all_to_all);
    place(&b, 1);
    for (uint32_t core = 0; core < 300; core++)
        ck_assert_uint_eq(b.sites[b.label[core]].chip, b.sites[b.label[core / 100 * 100]].chip);
    pool_free(&b.memory);
}
END_TEST

START_TEST(slots_come_before_traffic)
{
    board b = new_board(200, chain_with_quiet_link);
    ck_assert_uint_eq(place(&b, 1).crossing, 1);
    b.spare[b.label[99]] = 49;
    costs found = place(&b, 1);
    ck_assert_uint_eq(found.missing_slots, 0);
    ck_assert_uint_eq(found.crossing, 1000);
    pool_free(&b.memory);
}
END_TEST

/* The spare slots are exactly what a ragged cut along the grid needs, far from the cut of least traffic. */
START_TEST(a_planted_cut_that_just_fits_the_slots_is_matched)
{
    board b = new_board(224, grid_16_wide);
    for (uint32_t core = 0; core < 224; core++) {
        uint32_t x = core % 16, y = core / 16, edge = 7 + y % 2, next_edge = 8 - y % 2;
        b.spare[b.label[core]] = (x + 1 == edge) + (y < 13 && (x < edge) != (x < next_edge));
    }
    ck_assert_uint_eq(place(&b, 1).missing_slots, 0);
    pool_free(&b.memory);
}
END_TEST

START_TEST(slots_that_must_run_short_still_give_a_placement)
{
    board b = new_board(200, chain);
    for (uint32_t core = 0; core < 200; core++)
        b.spare[core] = 0;
    ck_assert_uint_eq(place(&b, 1).missing_slots, 1);
    pool_free(&b.memory);
}
END_TEST

START_TEST(the_thread_count_changes_nothing)
{
    board one = new_board(400, grid_16_wide), many = new_board(400, grid_16_wide);
    place(&one, 1);
    place(&many, 3);
    ck_assert_mem_eq(one.sites, many.sites, 400 * sizeof *one.sites);
    pool_free(&one.memory);
    pool_free(&many.memory);
}
END_TEST

START_TEST(a_chain_is_a_path_on_any_mesh)
{
    static const uint32_t meshes[][3] = {{1, 1, 1},   {1, 1, 7},  {1, 9, 1},  {5, 3, 3},
                                         {16, 16, 1}, {2, 2, 64}, {256, 1, 1}};
    const uint32_t *mesh = meshes[_i], tiles = mesh[0] * mesh[1];
    board b = new_board(2 * tiles * mesh[2], chain);
    b.chip.mesh_width = mesh[0];
    b.chip.mesh_height = mesh[1];
    b.chip.cores_per_tile = mesh[2];
    costs found = place(&b, 1);
    ck_assert_uint_eq(found.crossing, 1);
    ck_assert_uint_le(found.hops, 2 * (tiles - 1) * 125 / 100);
    pool_free(&b.memory);
}
END_TEST

/* Chip 1 is all dead, and the others have 100, 128 and 64 live cores. */
START_TEST(chips_with_dead_cores_are_filled_to_the_last_live_one)
{
    board b = new_board(100 + 128 + 64, chain);
    spk_site dead[28 + 128 + 64];
    for (uint32_t i = 0; i < COUNT_OF(dead); i++)
        dead[i] = i < 28    ? (spk_site){0, 4 * i + i % 4}
                  : i < 156 ? (spk_site){1, i - 28}
                            : (spk_site){3, 2 * (i - 156)};
    b.chip.dead_cores = dead;
    b.chip.dead_core_count = COUNT_OF(dead);
    b.graph.harmless_link = _i * 0.1;
    costs found = place(&b, 1);
    ck_assert_uint_le(found.crossing, 5);
    ck_assert_uint_le(found.hops, 3 * 31 * 2);
    pool_free(&b.memory);
}
END_TEST

START_TEST(cores_gather_around_one_that_is_pinned)
{
    board b = new_board(24, fours);
    const spk_site sites[] = {{0, 127}, {2, 61}};
    const region pins[] = {{1, sites, NULL}, {1, sites + 1, NULL}};
    b.regions[b.label[12]] = &pins[0];
    b.regions[b.label[20]] = &pins[1];
    b.graph.harmless_link = _i * 0.1;
    ck_assert_uint_eq(place(&b, 1).crossing, 0);
    for (uint32_t core = 20; core < 24; core++)
        ck_assert_uint_eq(b.sites[b.label[core]].core / 4, 61 / 4);
    pool_free(&b.memory);
}
END_TEST

START_TEST(regions_that_overlap_are_shared_out_to_their_last_site)
{
    board b = new_board(200, grid_16_wide);
    spk_site sites[60];
    for (uint32_t i = 0; i < COUNT_OF(sites); i++)
        sites[i] = (spk_site){i / 30, 4 * (i % 30)};
    const region wide = {60, sites, "wide"}, narrow = {20, sites, "narrow"};
    for (uint32_t core = 0; core < 60; core++)
        b.regions[core] = core < 40 ? &wide : &narrow;
    place(&b, 1);
    spk_error err;
    b.regions[199] = &narrow;
    ck_assert(!start(&b, &err) && err.status == SPK_NO_FIT);
    ck_assert_ptr_nonnull(strstr(err.message, "population \"narrow\" is confined to 20 cores"));
    pool_free(&b.memory);
}
END_TEST

static bool refuse(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

START_TEST(placement_can_be_cancelled)
{
    board b = new_board(_i ? 200 : 100, chain);
    spk_error err;
    ck_assert(start(&b, &err) &&
              !place_cores(&b.graph, b.sites, &(spk_job){.threads = 1, .progress = refuse}, &err));
    ck_assert_int_eq(err.status, SPK_CANCELLED);
    pool_free(&b.memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_core_gets_its_own_site_on_the_fewest_chips, 0, 9);
    tcase_add_loop_test(tests, cores_that_talk_only_to_each_other_share_a_tile_at_any_rate, 0, 2);
    tcase_add_loop_test(tests, a_chain_is_cut_once_per_chip_and_laid_out_as_a_path, 3, 6);
    tcase_add_test(tests, a_grid_is_not_folded);
    tcase_add_test(tests, faint_structure_in_a_complete_graph_decides_the_chips);
    tcase_add_test(tests, slots_come_before_traffic);
    tcase_add_test(tests, a_planted_cut_that_just_fits_the_slots_is_matched);
    tcase_add_test(tests, slots_that_must_run_short_still_give_a_placement);
    tcase_add_loop_test(tests, a_chain_is_a_path_on_any_mesh, 0, 7);
    tcase_add_loop_test(tests, chips_with_dead_cores_are_filled_to_the_last_live_one, 0, 2);
    tcase_add_loop_test(tests, cores_gather_around_one_that_is_pinned, 0, 2);
    tcase_add_test(tests, regions_that_overlap_are_shared_out_to_their_last_site);
    tcase_add_test(tests, the_thread_count_changes_nothing);
    tcase_add_loop_test(tests, placement_can_be_cancelled, 0, 2);
}
