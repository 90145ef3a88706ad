/* Laying out a caller's partition, and the flat view. */
#include "mapper/layout.h"
#include "support/list_specs.h"
#include "support/small_image.h"
#include "support/suite.h"

static const spk_synapse counting[] = {
    {.index = 0, .weight = 8}, {.index = 1, .weight = -8}, {.index = 2, .weight = 16}};

/* Entries 'a' to 'd': the first and the third have 3 synapses, the others 2. */
static spk_entry lettered(char letter)
{
    return (spk_entry){
        .format = {.compression = SPK_SPARSE, .sign = SPK_MIXED, .weight_bits = 8, .index_bits = 6},
        .prefix = (uint16_t)((letter - 'a') * 10),
        .synapse_count = (letter - 'a') % 2 ? 2 : 3,
        .synapses = counting};
}

typedef struct example {
    spk_entry entries[16];
    spk_list lists[8];
    spk_synapse_group groups[2];
    spk_axon_group axon_groups[3];
    spk_partition partition;
} example;

/* Such as "ab,c;d,;": a comma ends a list, and a semicolon a list and its group. Each group gets an axon
 * group. */
static void spell(example *e, const char *text)
{
    *e = (example){.partition = {.core = 4, .synapse_groups = e->groups, .axon_groups = e->axon_groups}};
    spk_entry *entry = e->entries;
    spk_list *list = e->lists, *first_list = list;
    for (; *text; text++) {
        if (*text >= 'a') {
            *entry++ = lettered(*text);
            list->entry_count++;
            continue;
        }
        list->entries = entry - list->entry_count;
        list++;
        if (*text == ';') {
            uint32_t g = e->partition.synapse_group_count++, count = (uint32_t)(list - first_list);
            e->groups[g] = (spk_synapse_group){count, first_list};
            e->axon_groups[e->partition.axon_group_count++] =
                (spk_axon_group){.synapse_group = g, .source_count = count};
            first_list = list;
        }
    }
}

static spk_layout *lay_out(const example *e)
{
    spk_error err;
    spk_layout *layout = spk_partition_lay_out(&e->partition, &err);
    ck_assert_msg(layout, "%s", err.message);
    return layout;
}

static spk_flat *flatten(const example *e)
{
    spk_layout *layout = lay_out(e);
    spk_flat *flat = spk_core_flatten(&layout->core, layout->atoms, NULL);
    ck_assert_ptr_nonnull(flat);
    spk_layout_free(layout);
    return flat;
}

#define ASSERT_AXONS(layout, member, ...)                                                                    \
    ASSERT_EACH((layout)->core.input_axons, (layout)->core.input_axon_count, member, __VA_ARGS__)
#define ASSERT_LENGTHS(axon, ...) ASSERT_EACH((axon).lengths, (axon).list_count, , __VA_ARGS__)

START_TEST(axon_groups_get_a_population_axon_and_then_discrete_ones)
{
    example e;
    spell(&e, "ab,bcd,d;ab,c,bcd;");
    e.axon_groups[0] = (spk_axon_group){0, 1, 3, NULL, (const uint32_t[]){1, 1, 1}};
    e.axon_groups[1] = (spk_axon_group){0, 2, 3, NULL, (const uint32_t[]){1, 2, 1}};
    e.axon_groups[2] = (spk_axon_group){1, 3, 3, (const uint32_t[]){7, 8, 9}, (const uint32_t[]){1, 2, 3}};
    e.partition.axon_group_count = 3;
    spk_layout *layout = lay_out(&e);
    ASSERT_AXONS(layout, .type, SPK_POP32, SPK_POP32, SPK_DISCRETE, SPK_POP32, SPK_DISCRETE, SPK_DISCRETE);
    ASSERT_AXONS(layout, .ptr, 0, 0, 3, 9, 12, 15);
    ASSERT_AXONS(layout, .length, 3, 3, 3, 3, 1, 3);
    ASSERT_AXONS(layout, .base, 1, 2, 2, 3, 3, 3);
    ASSERT_EACH(layout->tables[0], 3, .axon.axon, 0, 0, 0);
    ASSERT_EACH(layout->tables[1], 3, .axon.axon, 1, 2, 1);
    ASSERT_EACH(layout->tables[1], 3, .atom, 0, 0, 2);
    ASSERT_EACH(layout->tables[2], 3, .axon.axon, 3, 4, 5);
    ASSERT_EACH(layout->tables[2], 3, .axon.chip, 0, 0, 0);
    ASSERT_EACH(layout->tables[2], 3, .axon.core, 4, 4, 4);
    ASSERT_EACH(layout->tables[2], 3, .source_id, 7, 8, 9);
    ck_assert(layout->core.word_count == 18 && layout->core.format_count == 1 &&
              layout->core.delay_bits == 3);
    spk_layout_free(layout);

    spk_flat *flat = flatten(&e);
    ASSERT_EACH(flat->axons, flat->axon_count, .pointer, 0, 0, 5, 14, 19, 22);
    ASSERT_LENGTHS(flat->axons[0], 5, 7, 2);
    ASSERT_LENGTHS(flat->axons[1], 5, 7, 2);
    ASSERT_LENGTHS(flat->axons[2], 7);
    ASSERT_LENGTHS(flat->axons[3], 5, 3, 7);
    ASSERT_LENGTHS(flat->axons[4], 3);
    ASSERT_LENGTHS(flat->axons[5], 7);
    spk_flat_free(flat);
}

START_TEST(discrete_axons_have_unpadded_lengths)
{
    example e;
    spell(&e, "ab,bcd,d;");
    e.axon_groups[0].multiplicities = (const uint32_t[]){2, 3, 4};
    spk_layout *layout = lay_out(&e);
    ASSERT_AXONS(layout, .type, SPK_DISCRETE, SPK_DISCRETE, SPK_DISCRETE);
    ASSERT_AXONS(layout, .ptr, 0, 3, 6);
    ASSERT_AXONS(layout, .length, 2, 3, 1);
    spk_layout_free(layout);
}

/* Only the mapper has axons whose first list is not that of atom 0. */
START_TEST(a_group_starts_late_enough_for_its_axons_to_point_into_the_memory)
{
    const packed_lists packed = {.start = (uint32_t[]){0, 1, 3, 4}, .words = (uint64_t[]){1, 2, 3, 4}};
    pool owner = {0};
    core_layout layout = {.scratch = &owner, .packed = &packed};
    ck_assert(layout_add_group(&layout, 0, 2) && layout_add_group(&layout, 2, 1));
    ck_assert(layout_add_axon(&layout, (layout_axon){.group = 0, .first_atom = 1, .type = SPK_POP32}));
    ck_assert(layout_add_axon(&layout, (layout_axon){.group = 0, .type = SPK_POP16}));
    ck_assert(layout_add_axon(&layout, (layout_axon){.group = 1, .type = SPK_DISCRETE}));
    spk_core core = {0};
    size_t words;
    ck_assert(layout_write(&layout, 6, &owner, &core, &words));
    ck_assert_uint_eq(words, 6);
    ASSERT_EACH(core.memory, core.word_count, , 4, 0, 1, 0, 2, 3);
    ASSERT_EACH(core.input_axons, core.input_axon_count, .ptr, 0, 2, 0);
    ASSERT_EACH(core.input_axons, core.input_axon_count, .length, 2, 2, 1);
    pool_free(&owner);
}

START_TEST(flat_lists_have_no_padding)
{
    example e;
    spell(&e, "abc,d;a,b,cd;");
    e.axon_groups[0].multiplicities = e.axon_groups[1].multiplicities = (const uint32_t[]){2, 2, 2};
    spk_flat *flat = flatten(&e);
    ASSERT_EACH(flat->axons, flat->axon_count, .pointer, 0, 8, 10, 13, 15);
    ASSERT_EACH(flat->axons, flat->axon_count, .lengths[0], 8, 2, 3, 2, 5);
    spk_flat_free(flat);
}

START_TEST(flat_ids_alternate_and_indices_are_before_the_multiplier)
{
    example e;
    spell(&e, "abc,d;");
    e.entries[3].format.compression = SPK_DENSE;
    for (size_t i = 0; i < 4; i++) {
        e.entries[i].format.index_mult = (uint8_t)(2 * _i);
        e.entries[i].format.weight_exp = (int8_t)(2 * _i);
    }
    spk_flat *flat = flatten(&e);
    ASSERT_EACH(flat->rows, flat->row_count, .format_id, 1, 1, 1, 2, 2, 1, 1, 1, 3, 3);
    ASSERT_EACH(flat->rows, flat->row_count, .index, 0, 1, 2, 10, 11, 20, 21, 22, 30, 31);
    ASSERT_EACH(flat->formats, flat->format_count, .weight_exp, 2 * _i, 2 * _i);
    ck_assert(flat->rows[1].weight == -8 && flat->rows[1].mantissa == (_i ? -2 : -8));
    spk_flat_free(flat);
}

START_TEST(an_axon_across_other_axons_lists_gets_rows_in_its_own_order)
{
    example e;
    spell(&e, "a,b,c,d;");
    spk_layout *layout = lay_out(&e);
    spk_core core = layout->core;
    core.input_axons =
        (const spk_input_axon[]){{0, 1, 0, SPK_POP32}, {0, 2, 0, SPK_POP32}, {0, 1, 0, SPK_POP32}, {0}};
    core.input_axon_count = 4;
    spk_atom_range atoms[] = {{0, 3}, {0, 2}, {3, 4}, {0, 0}};
    spk_flat *flat = spk_core_flatten(&core, atoms, NULL);
    ASSERT_LENGTHS(flat->axons[1], 3, 3);
    ASSERT_EACH(flat->rows + flat->axons[1].pointer, 6, .index, 0, 1, 2, 20, 21, 22);
    ASSERT_LENGTHS(flat->axons[2], 0, 0, 0, 2);
    ck_assert(flat->rows[flat->axons[2].pointer].index == 30 && flat->axons[3].list_count == 0);
    spk_flat_free(flat);

    spk_error err;
    atoms[1].end = 3;
    assert_refusal(spk_core_flatten(&core, atoms, &err), &err, SPK_BAD_INPUT,
                   "input axon 1: the list of atom 2");
    atoms[1].end = 1025;
    assert_refusal(spk_core_flatten(&core, atoms, &err), &err, SPK_BAD_INPUT, "atoms[1]:");
    core.format_count = 8;
    assert_refusal(spk_core_flatten(&core, atoms, &err), &err, SPK_NO_FIT,
                   "8 formats are over the flat view's limit of 7");
    assert_refusal(spk_core_decode_list(&layout->core, 4, &err), &err, SPK_BAD_INPUT, "word 4:");
    spk_layout_free(layout);
}

START_TEST(an_images_core_is_flattened_with_its_senders_atoms)
{
    small_mapping *mapping = small_mapping_create();
    spk_image *image = small_mapping_image(mapping, NULL);
    spk_error err;
    spk_flat *flat = spk_image_flatten_core(image, HIDDEN_CORE, NULL, &err);
    ck_assert_msg(flat, "%s", err.message);
    ck_assert_int_eq(flat->axons[0].list_count, 3);
    assert_refusal(spk_image_flatten_core(image, HOST_BLOCK, NULL, &err), &err, SPK_BAD_INPUT,
                   "no core has the index 2");
    spk_flat_free(flat);
    spk_image_free(image);
    small_mapping_free(mapping);
}

START_TEST(soft_reset_formats_keep_ids_of_their_own)
{
    example e;
    spell(&e, "abc;");
    e.entries[1].soft_reset = true;
    e.entries[2].format.index_bits = 9;
    e.partition.max_formats = 2;
    spk_layout *layout = lay_out(&e);
    ASSERT_EACH(layout->core.formats, layout->core.format_count, .index_bits, 9, 6);
    ASSERT_EACH(layout->soft_reset, 2, , false, true);
    spk_layout_free(layout);
}

#define REFUSES(change, status, message)                                                                     \
    do {                                                                                                     \
        spell(&e, "ab,c;");                                                                                  \
        change;                                                                                              \
        assert_refusal(spk_partition_lay_out(&e.partition, &err), &err, status, message);                    \
    } while (0)

#define FIRST_ENTRY "synapse_groups[0].lists[0].entries[0]"

START_TEST(a_bad_partition_is_refused_by_its_element)
{
    example e;
    spk_error err;
    spk_entry *a = e.entries;
    const spk_synapse delayed[] = {{.delay = 62}, {.delay = 63}}, leaping[] = {{0}, {.index = 4}, {0}};
    REFUSES(a->format.weight_bits = 7, SPK_BAD_INPUT, FIRST_ENTRY ".format: there is no format with 7");
    REFUSES(a->synapse_count = 0, SPK_BAD_INPUT, FIRST_ENTRY ": has 0 synapses");
    REFUSES(a->prefix = 62, SPK_BAD_INPUT, FIRST_ENTRY ".synapses[2]: index 64 does not fit 6");
    REFUSES(a->format.sign = SPK_EXCITATORY, SPK_BAD_INPUT, FIRST_ENTRY ".synapses[1]: weight -8");
    REFUSES(a->synapses = delayed, SPK_BAD_INPUT, FIRST_ENTRY ".synapses[0]: delay 62");
    REFUSES((a->synapses = delayed, a->format.delay_bits = 6), SPK_BAD_INPUT,
            FIRST_ENTRY ".synapses[1]: delay 63");
    REFUSES((a->synapses = leaping, a->format.compression = SPK_DENSE), SPK_BAD_INPUT,
            FIRST_ENTRY ".synapses[1]: a dense");
    REFUSES((a->synapses = leaping, a->format.compression = SPK_RUNLENGTH, a->format.skip_bits = 2),
            SPK_BAD_INPUT, FIRST_ENTRY ".synapses[1]: a skip of 4");
    REFUSES((a->prefix = 1023, a->format.index_bits = 10, a->format.compression = SPK_DENSE), SPK_BAD_INPUT,
            FIRST_ENTRY ".synapses[1]: compartment 1024");
    REFUSES((a->soft_reset = true, e.partition.max_formats = 1), SPK_NO_FIT,
            "the synapse formats do not merge");
    REFUSES(e.partition.core = 128, SPK_BAD_INPUT, "core:");
    REFUSES(e.axon_groups->synapse_group = 1, SPK_BAD_INPUT, "axon_groups[0].synapse_group:");
    REFUSES(e.axon_groups->source_count = 3, SPK_BAD_INPUT,
            "axon_groups[0].source_count: 3 sources for 2 lists");
    REFUSES(e.axon_groups->base = 256, SPK_BAD_INPUT, "axon_groups[0].base:");
    REFUSES(e.axon_groups->multiplicities = ((const uint32_t[]){1, 0}), SPK_BAD_INPUT,
            "axon_groups[0].multiplicities[1]:");
    REFUSES(
        (a->synapses = delayed, a->synapse_count = 1, a->format.delay_bits = 6, e.axon_groups->base = 106),
        SPK_NO_FIT, "axon_groups[0].base: from 106 the lists reach compartment 128");
}

START_TEST(a_partition_past_a_cores_limits_does_not_fit)
{
    static spk_entry entries[320];
    static spk_list lists[SPK_MAX_WORDS + 1];
    static uint32_t twos[SPK_MAX_INPUT_AXONS + 1];
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        entries[i] = lettered('a');
    for (size_t i = 0; i < COUNT_OF(twos); i++)
        twos[i] = 2;
    const struct {
        uint32_t entries, lists;
        const uint32_t *multiplicities;
        const char *message;
    } cases[] = {
        {314, 64, NULL, NULL},
        {315, 1, NULL, "synapse_groups[0]: its longest list takes 257 words"},
        {314, 65, NULL, "synapse_groups[0]: it ends at word 16640"},
        {1, 16385, NULL, "synapse_groups[0]: the lists so far outnumber"},
        {1, 1024, NULL, NULL},
        {1, 1025, NULL, "axon_groups[0].source_count: source 1024 needs an atom"},
        {1, 4096, twos, NULL},
        {1, 4097, twos, "the axon groups need more than a core's 4096"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lists[0] = (spk_list){.entry_count = cases[i].entries, .entries = entries};
        spk_partition partition = {0,
                                   0,
                                   0,
                                   1,
                                   1,
                                   &(spk_synapse_group){cases[i].lists, lists},
                                   &(spk_axon_group){0, 0, cases[i].lists, NULL, cases[i].multiplicities}};
        spk_error err;
        spk_layout *layout = spk_partition_lay_out(&partition, &err);
        if (cases[i].message)
            assert_refusal(layout, &err, SPK_NO_FIT, cases[i].message);
        else
            ck_assert_msg(layout, "%s", err.message);
        spk_layout_free(layout);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, axon_groups_get_a_population_axon_and_then_discrete_ones);
    tcase_add_test(tests, discrete_axons_have_unpadded_lengths);
    tcase_add_test(tests, a_group_starts_late_enough_for_its_axons_to_point_into_the_memory);
    tcase_add_test(tests, flat_lists_have_no_padding);
    tcase_add_loop_test(tests, flat_ids_alternate_and_indices_are_before_the_multiplier, 0, 2);
    tcase_add_test(tests, an_axon_across_other_axons_lists_gets_rows_in_its_own_order);
    tcase_add_test(tests, an_images_core_is_flattened_with_its_senders_atoms);
    tcase_add_test(tests, soft_reset_formats_keep_ids_of_their_own);
    tcase_add_test(tests, a_bad_partition_is_refused_by_its_element);
    tcase_add_test(tests, a_partition_past_a_cores_limits_does_not_fit);
}
