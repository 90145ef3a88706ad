#include <string.h>

#include "base/numbers.h"
#include "network/network.h"
#include "support/reading.h"
#include "support/same_network.h"
#include "support/scratch.h"
#include "support/suite.h"

#define HEADER "source,target,weight,delay\n"
#define ROWS "7,30,100,0\n30,200,-3,62\n"

static spk_network *read_text(const char *text, const spk_read_options *options)
{
    return must_read(scratch_text("edge list.csv", text), options);
}

START_TEST(names_and_repeated_pairs_survive)
{
    spk_network *network =
        read_text(HEADER "\"b, \"\"x\"\"\",\xe7\xa5\x9e,5,1\n=a,#1,6,2\n#1,=a,7,3\n=a,#1,8,4\n", NULL);
    const population *pop = network->populations.items;
    const projection *proj = network->projections.items;
    const char *names[] = {"#1", "=a", "b, \"x\"", "\xe7\xa5\x9e"};
    ck_assert_uint_eq(pop->size, 4);
    for (size_t i = 0; i < 4; i++)
        ck_assert_str_eq(pop->names[i], names[i]);
    ck_assert_mem_eq(proj->row_start, ((uint32_t[]){0, 1, 3, 4, 4}), 20);
    ck_assert_mem_eq(proj->post, ((uint32_t[]){1, 0, 0, 3}), 16);
    ck_assert_mem_eq(proj->weights, ((int16_t[]){7, 6, 8, 5}), 8);
    ck_assert_mem_eq(proj->delays, ((uint8_t[]){3, 2, 4, 1}), 4);
    spk_network_free(network);
}
END_TEST

START_TEST(ids_past_a_doubles_digits_stay_apart)
{
    spk_network *network = read_text("720575940621039145,720575940621039146,1\n9,10,1\n", NULL);
    const population *pop = network->populations.items;
    ck_assert_uint_eq(pop->size, 4);
    ck_assert_str_eq(pop->names[1], "10");
    ck_assert_str_eq(pop->names[3], "720575940621039146");
    spk_network_free(network);
}
END_TEST

START_TEST(files_as_people_save_them_give_the_clean_result)
{
    static const char *const variants[] = {
        ROWS,
        ("\xef\xbb\xbf" HEADER ROWS),
        "source,target,weight,delay\r\n7,30,100,0\r\n30,200,-3,62",
        "source,target,weight,delay\r7,30,100,0\r30,200,-3,62\r",
        "sep=;\nsource;target;weight;delay\n7;30;100;0\n;;;\n30;200;-3;62\n",
        "Pre\tPost\tW\tDelay\n7\t30\t100\t0\n30\t200\t-3\t62\n",
        "# source target weight delay\n 7   30 100 0\n30  200  -3 62\n",
        "% a graph\n7 30 100 0\n30 200 -3 62\n",
        "\"Delay\", \"WEIGHT\", \"post_id\", \"Pre ID\"\n\"0\" , 100 , 30 , 7\n62,-3,200,\"30\"\n",
        ("My \"net\", from source to target; 2024\n\n# note\n" HEADER "\n" ROWS "# the end\n\n,,,\n"),
        ("A title\n# 1,2,3,4\n" ROWS),
        ",source,target,weight,delay\n0,7,30,100,0\n1,30,200,-3,62\n",
        "Unnamed: 0,source,target,note,weight,delay,\n0,7,30,,100,0,\n1,30,200,\"gap\njunction\",-3,62,\n",
        ("# source,target,weight,delay\n7.000e+00,3.000e+01,1e2,0.0\n30,200.0,-3.0,+62\n"),
        "30;200;-3,0;62;\n7;30;100;0\n",
    };
    spk_network *clean = read_text(HEADER ROWS, NULL);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        spk_network *network = read_text(variants[i], NULL);
        ck_assert_msg(same_network(clean, network), "%s", variants[i]);
        spk_network_free(network);
    }
    spk_network_free(clean);
}
END_TEST

START_TEST(faulty_or_ambiguous_files_are_refused_with_the_line)
{
    static const char *const cases[][2] = {
        {"\n\n", "is empty; it needs a header such as source,target,weight,delay"},
        {HEADER, "has a header, but no edge"},
        {HEADER ROWS "1,2,0.5,0\n",
         "line 4: weight 0.5 is not an integer; ask for quantisation (--quantise)"},
        {HEADER "\r\n\r\n1,2,40000,0\r\n", "line 4: weight 40000 is over the chip's limit of 32640"},
        {HEADER "\"a\nb\",2,1,0\n1,2,1,63", "line 4: delay 63 steps is over the chip's limit of 62"},
        {HEADER "1,2,nan,0\n", "line 2: weight \"nan\" is not a number"},
        {HEADER "1,2,\u22123,0\n", "line 2: weight \"\u22123\" is not a number; it has a sign"},
        {HEADER "1,2,0x10,0\n", "line 2: weight \"0x10\" is not a number"},
        {HEADER "1,2,1e999,0\n", "line 2: weight \"1e999\" is not a number"},
        {HEADER "1,2,,0\n", "line 2: the weight is missing"},
        {HEADER "1,2,3\n", "line 2: the delay is missing"},
        {HEADER "1,2,3,5,0\n", "line 2: has 5 cells, but the header has 4"},
        {HEADER "a\"b,2,3,0\n", "line 2: a quote is out of place"},
        {HEADER "\"a,2,3,0\n", "line 2: a quote is left open"},
        {HEADER "caf\xe9,2,3,0\n", "line 2: a neuron's name: \"caf\\xe9\" is not UTF-8"},
        {HEADER "7.20576E+17,2,3,0\n", "the id 7.20576E+17 has lost digits"},
        {"1;2;9,5\n", "line 1: weight 9,5 is not an integer"},
        {"1,2,\n2,3,4\n", "line 2: has 3 cells, but the first row has 2"},
        {"left,right,size\na,b,1\n",
         "line 1: \"left,right,size\" is neither a row of data nor a known header"},
        {"a,b\nb,c\n", "line 1: \"a,b\" is neither"},
        {ROWS HEADER ROWS, "line 1: \"7,30,100,0\" looks like data, but stands above the header"},
        {"source,target,weight,Weight\n" ROWS, "columns 3 and 4, \"weight\" and \"Weight\", could both be"},
        {"source,target,weight,delay (ms)\n" ROWS, "the delays are in ms"},
        {"source,target,nS\n1,2,3\n", "line 2: the column \"nS\" could change what the rows mean"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_refuse(scratch_text("edges.csv", cases[i][0]), cases[i][1]);
    must_refuse(scratch_bytes("edges.csv", "a\0,\0b\0", 6), "holds NUL bytes");
}
END_TEST

START_TEST(whatever_is_assumed_is_noted)
{
    static const char *const cases[][2] = {
        {ROWS, "no header: took the columns as source, target, weight, delay\n"},
        {"from,to\na,b\n", "no weights: each is 1\n"},
        {"source,target,weight,id \x1b[2J\na,b,1,x\n", "passed over the column \"id \\x1b[2J\"\n"},
        {ROWS, "from 0, so that \"200\" is 2\n"},
        {ROWS, "the table has no threshold: took 512"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char notes[NOTES_SIZE];
        spk_read_options options = noting_into(notes);
        spk_network_free(read_text(cases[i][0], &options));
        ck_assert_msg(strstr(notes, cases[i][1]), "%s", notes);
    }
}
END_TEST

START_TEST(options_reach_the_network)
{
    spk_network *network =
        read_text("a,b,51.2\nb,a,-25.6\n", &(spk_read_options){.quantise = true, .soft_reset = true});
    double threshold = network->populations.items[0].threshold.values[0];
    ck_assert(network->populations.items[0].soft_reset);
    ck_assert_double_eq_tol(network->projections.items[0].weights[0] / threshold, 0.1, 0.001);
    ck_assert_double_eq_tol(network->projections.items[0].weights[1] / threshold, -0.05, 0.001);
    spk_network_free(network);
}
END_TEST

START_TEST(a_callers_options_are_checked)
{
    const char *path = scratch_text("edges.csv", HEADER ROWS);
    const spk_setting twice[] = {{"bias", 1}, {"bias", 2}, {0}};
    const spk_table_options wrong[] = {
        {.decimal_mark = ';'}, {.only.column = "source"}, {.neuron_column = "id"}, {.neuron = twice}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        spk_error err;
        ck_assert_ptr_null(spk_network_read(path, &(spk_read_options){.table = wrong[i]}, NULL, &err));
        ck_assert_int_eq(err.status, SPK_BAD_INPUT);
    }
}
END_TEST

static bool refuse_to_go_on(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

START_TEST(rows_that_span_pieces_of_a_long_file_are_whole)
{
    enum { REPEATS = 50000 };
    const char *path = scratch_gzip("edges.csv.gz", HEADER, "\"ab\",cd,123,4\r\n", REPEATS);
    spk_network *network = must_read(path, NULL);
    const projection *proj = network->projections.items;
    int64_t sum = 0;
    for (uint32_t edge = 0; edge < proj->weight_count; edge++)
        sum += proj->weights[edge];
    ck_assert(network->neuron_count == 2 && sum == 123 * REPEATS && !proj->delays);
    spk_network_free(network);

    spk_error err;
    ck_assert_ptr_null(spk_network_read(path, NULL, &(spk_job){.progress = refuse_to_go_on}, &err));
    ck_assert_int_eq(err.status, SPK_CANCELLED);
}
END_TEST

START_TEST(endless_rows_and_cells_are_cut_off)
{
    must_refuse(scratch_gzip("a.csv.gz", HEADER "\"", "1,2,3,4\n", 40000),
                "line 2: the row is over the limit");
    must_refuse(scratch_gzip("a.csv.gz", HEADER, ",,,,", 300000), "line 2: the row is over the limit");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, names_and_repeated_pairs_survive);
    tcase_add_test(tests, ids_past_a_doubles_digits_stay_apart);
    tcase_add_test(tests, files_as_people_save_them_give_the_clean_result);
    tcase_add_test(tests, faulty_or_ambiguous_files_are_refused_with_the_line);
    tcase_add_test(tests, whatever_is_assumed_is_noted);
    tcase_add_test(tests, options_reach_the_network);
    tcase_add_test(tests, a_callers_options_are_checked);
    tcase_add_test(tests, rows_that_span_pieces_of_a_long_file_are_whole);
    tcase_add_test(tests, endless_rows_and_cells_are_cut_off);
}
