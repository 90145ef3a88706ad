/* Spike files, the raster plot and rates, on the small image: "in" (3), "hidden" (2) and "out" (3). */
#include <stdio.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "network/network.h"
#include "spikes/train.h"
#include "support/scratch.h"
#include "support/small_image.h"
#include "support/suite.h"

static small_mapping *mapping;
static spk_image *image;
static collected output;
static spk_error err;

static void set_up(void)
{
    mapping = small_mapping_create();
    image = small_mapping_image(mapping, &err);
    output = (collected){0};
}

static void tear_down(void)
{
    pool_free(&output.memory);
    spk_image_free(image);
    small_mapping_free(mapping);
}

static void rename_populations(const char *const names[3])
{
    for (int p = 0; p < 3; p++)
        mapping->network->populations.items[p].name = pool_string(&mapping->network->memory, names[p]);
    spk_image_free(image);
    image = small_mapping_image(mapping, &err);
    ck_assert_msg(image, "%s", err.message);
    output.bytes.count = 0;
}

static void expect_file(const char *text, const spk_spike *right, size_t right_count)
{
    size_t count;
    spk_spike *spikes = spk_spikes_read(image, scratch_text("spikes.csv", text), &count, &err);
    ck_assert_msg(spikes, "%s", err.message);
    ck_assert_uint_eq(count, right_count);
    ck_assert_mem_eq(spikes, right, count * sizeof *spikes);
    spk_spikes_free(spikes);
}

static const spk_spike some[] = {{0, IN, 1}, {0, OUT, 0}, {3, IN, 2}, {100, HIDDEN, 1}};

START_TEST(rows_in_any_order_and_spelling_give_the_same_spikes)
{
    expect_file("step,population,neuron\n100,hidden,1\n0,out,0\n3,in,2\n0,in,1\n3,in,2", some, 4);
    expect_file("\xef\xbb\xbfMy trial\r\n;Neuron;Step;Population\r\n0;1.0;1e2; hidden\r\n\r\n"
                "1;0;0;\"out\"\r\n2;2;3.0;in\r\n3;1;0;in\r\n",
                some, 4);
    expect_file("step,population,neuron\n", some, 0);
}
END_TEST

START_TEST(a_bad_row_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"1,hiden,0", "there is no population \"hiden\"; did you mean \"hidden\"?"},
        {"1,zzzzzzzzzz,0", "there is no population \"zzzzzzzzzz\""},
        {"1,out,3", "population \"out\" has no neuron 3: its neurons are 0 to 2"},
        {"1,out,-1", "neuron -1 is negative"},
        {"-1,out,0", "step -1 is negative"},
        {"1.5,out,0", "step 1.5 is not a whole number"},
        {"4294967295,out,0", "step 4294967295 is over the limit of 4294967294"},
        {"1,out,4294967296", "neuron 4294967296 is over the limit"},
        {"1,in,a", "neuron \"a\" is not a number"},
        {"1,out", "the neuron is missing"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[200], right[200];
        snprintf(text, sizeof text, "step,population,neuron\n0,in,0\n\n%s\n", cases[i][0]);
        snprintf(right, sizeof right, "bad.csv: line 4: %s", cases[i][1]);
        size_t count;
        ck_assert_ptr_null(spk_spikes_read(image, scratch_text("bad.csv", text), &count, &err));
        ck_assert_msg(strstr(err.message, right), "%s", err.message);
    }
}
END_TEST

START_TEST(neuron_names_stand_beside_their_numbers)
{
    ck_assert(spk_spikes_write(image, some, 2, true, collect_into(&output), &err));
    ck_assert(spk_spikes_write(image, some + 2, 2, false, collect_into(&output), &err));
    ck_assert_str_eq(output.bytes.items, "step,population,neuron,name\n0,in,1,\"\"\"b\"\"\n\"\n0,out,0,\n"
                                         "3,in,2,\xc3\xa9\n100,hidden,1,\n");
    expect_file(output.bytes.items, some, 4);

    output.bytes.count = 0;
    ck_assert(
        spk_samples_write(image, &(spk_sample){7, OUT, 2, -64, 5}, 1, true, collect_into(&output), &err));
    ck_assert_str_eq(output.bytes.items, "step,population,neuron,name,current,voltage\n7,out,2,,-64,5\n");
    ck_assert(
        !spk_samples_write(image, &(spk_sample){7, OUT, 3, 0, 0}, 1, true, collect_into(&output), &err));
    ck_assert(!spk_spikes_write(image, &(spk_spike){7, 3, 0}, 1, true, collect_into(&output), &err));
}
END_TEST

START_TEST(awkward_names_stay_text_and_read_back)
{
    static const char *const names[][3] = {{"a,b", "say \"x\"", "two\r\nlines"},
                                           {" a", "a ", "a"},
                                           {"a;b;c;d", "\tx", "a|b|c|d"},
                                           {"#1", "3", "step"},
                                           {"'", "'a", "@a"},
                                           {"=1+1", "'=1+1", "''=1+1"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        rename_populations(names[i]);
        ck_assert(spk_spikes_write(image, some, 4, true, collect_into(&output), &err));
        expect_file(output.bytes.items, some, 4);
    }
    ck_assert(strstr(output.bytes.items, "\n3,\"'=1+1\",2,"));
    expect_file("step,population,neuron\n0,=1+1,1\n", some, 1);
}
END_TEST

START_TEST(keys_are_sorted_over_all_their_bits)
{
    spike_train train = {0};
    rng random = {1};
    uint64_t sum = 0;
    for (int i = 0; i < 1000; i++) {
        uint64_t key = rng_next(&random) >> rng_below(&random, 30);
        sum += key;
        ck_assert(VEC_PUSH(&output.memory, &train, key) && VEC_PUSH(&output.memory, &train, key));
    }
    ck_assert(train_sort(&train, &output.memory, &err));
    ck_assert_uint_eq(train.count, 1000);
    for (size_t i = 0; i < train.count; sum -= train.items[i++])
        ck_assert(i == 0 || train.items[i - 1] < train.items[i]);
    ck_assert_uint_eq(sum, 0);
}
END_TEST

static const char *plot(const spk_spike *spikes, size_t count, uint32_t steps)
{
    spk_raster *raster = spk_raster_create(image, steps, &err);
    output.bytes.count = 0;
    bool drawn =
        spk_raster_add(raster, spikes, count, &err) && spk_raster_write(raster, collect_into(&output), &err);
    spk_raster_free(raster);
    return drawn ? output.bytes.items : NULL;
}

START_TEST(a_raster_has_a_stroke_where_each_spike_is)
{
    rename_populations((const char *[]){"<script>&", "silent", "out"});
    const char *svg = plot((spk_spike[]){{2, IN, 1}, {3, IN, 1}, {7, IN, 1}, {9, OUT, 2}}, 4, 10);
    ck_assert(strstr(svg, "d=\"M2 1.5h2m3 0h1\"") && strstr(svg, "d=\"M9 2.5h1\""));
    ck_assert(strstr(svg, "&#60;script&#62;&#38;") && !strstr(svg, "<script") && !strstr(svg, "silent"));
    ck_assert(strstr(plot(&(spk_spike){UINT32_MAX - 1, OUT, 0}, 1, UINT32_MAX), "d=\"M899 0.5h1\""));
    ck_assert(strstr(plot(NULL, 0, 0), "no spikes"));
    ck_assert_ptr_null(plot(some, 4, 100));
    ck_assert_str_eq(err.message, "spikes[3]: step 100 is past the 100 steps, which count from 0");
}
END_TEST

static float rate_of(uint32_t index, uint32_t neuron)
{
    return neuron_rate(&mapping->network->populations.items[index], neuron);
}

START_TEST(rates_count_each_spike_once)
{
    const spk_spike spikes[] = {{3, OUT, 1}, {0, OUT, 1}, {3, OUT, 1}, {1, IN, 2}};
    ck_assert(spk_network_set_rates(mapping->network, spikes, 4, 8, &err));
    ck_assert(rate_of(OUT, 1) == 0.25F && rate_of(IN, 2) == 0.125F && rate_of(HIDDEN, 0) == 0);

    const char *path = scratch_text("rates.csv", "step,population,neuron\n3,out,1\n0,out,1\n3,out,1\n");
    ck_assert(spk_network_read_rates(mapping->network, path, &err));
    ck_assert(rate_of(OUT, 1) == 0.5F && rate_of(IN, 2) == 0);

    ck_assert(!spk_network_set_rates(mapping->network, spikes, 4, 3, &err));
    ck_assert(!spk_network_read_rates(mapping->network, scratch_text("none.csv", "step,population,neuron\n"),
                                      &err));
    ck_assert(strstr(err.message, "none.csv: there are no spikes"));
    ck_assert(rate_of(OUT, 1) == 0.5F);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, rows_in_any_order_and_spelling_give_the_same_spikes);
    tcase_add_test(tests, a_bad_row_is_refused_with_its_line);
    tcase_add_test(tests, neuron_names_stand_beside_their_numbers);
    tcase_add_test(tests, awkward_names_stay_text_and_read_back);
    tcase_add_test(tests, keys_are_sorted_over_all_their_bits);
    tcase_add_test(tests, a_raster_has_a_stroke_where_each_spike_is);
    tcase_add_test(tests, rates_count_each_spike_once);
}
