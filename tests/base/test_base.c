#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/pool.h"
#include "base/writer.h"
#include "support/small_image.h"
#include "support/suite.h"

START_TEST(control_characters_in_a_message_are_escaped)
{
    spk_error err;
    error_set(&err, SPK_BAD_INPUT, "name \"%s\"", "a\x1b[2J\n\xff\xc3\xa9");
    error_prefix(&err, "net.json: ");
    ck_assert_str_eq(err.message, "net.json: name \"a\\x1b[2J\\x0a\\xff\xc3\xa9\"");
}
END_TEST

START_TEST(characters_that_reorder_text_or_break_xml_are_escaped)
{
    const char name[] = {'<',    '\xc2', '\x9b', '\xe2', '\x80', '\xae',
                         '\xef', '\xbf', '\xbe', '\xc3', '\xa9', 0};
    collected text = {0};
    writer out;
    writer_start(&out, collect_into(&text));
    write_markup_text(&out, name);
    write_json_string(&out, name);
    ck_assert(writer_finish(&out, NULL));
    ck_assert_str_eq(text.bytes.items, "&#60;\\xc2\\x9b\\xe2\\x80\\xae\\xef\\xbf\\xbe\xc3\xa9"
                                       "\"<\\u009B\\u202E\\uFFFE\xc3\xa9\"");
    pool_free(&text.memory);
}
END_TEST

START_TEST(a_long_message_keeps_its_cause)
{
    spk_error err;
    error_set(&err, SPK_BAD_INPUT, "%03000d: the cause", 0);
    ck_assert_ptr_nonnull(strstr(err.message, "0: the cause"));
}
END_TEST

START_TEST(a_pool_remembers_a_failure_and_keeps_its_blocks)
{
    pool memory = {0};
    char *text = pool_string(&memory, "kept");
    ck_assert_ptr_null(pool_resize(&memory, text, SIZE_MAX, 2));
    ck_assert(memory.failed);
    ck_assert_str_eq(text, "kept");
    pool_free(&memory);
}
END_TEST

static bool fail_from_forty(void *context, size_t index, int worker, spk_error *err)
{
    (void)context, (void)worker;
    return index < 40 || fail_input(err, "task %zu", index);
}

START_TEST(the_first_failure_is_reported_with_any_number_of_threads)
{
    spk_error err;
    ck_assert(!job_for_each(&(spk_job){.threads = _i}, "test", 100, fail_from_forty, NULL, &err));
    ck_assert_str_eq(err.message, "task 40");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, control_characters_in_a_message_are_escaped);
    tcase_add_test(tests, characters_that_reorder_text_or_break_xml_are_escaped);
    tcase_add_test(tests, a_long_message_keeps_its_cause);
    tcase_add_test(tests, a_pool_remembers_a_failure_and_keeps_its_blocks);
    tcase_add_loop_test(tests, the_first_failure_is_reported_with_any_number_of_threads, 1, 8);
}
