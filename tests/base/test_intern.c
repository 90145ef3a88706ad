#include "base/intern.h"
#include "support/suite.h"

static bool same_last_digit(const void *context, uint32_t known, uint32_t item)
{
    (void)context;
    return known % 10 == item % 10;
}

START_TEST(items_of_one_hash_stay_apart_as_the_table_grows)
{
    pool memory = {0};
    intern_table table = {0};
    for (uint32_t item = 0; item < 2000; item++)
        ck_assert_uint_eq(intern(&table, &memory, item % 1000 / 10, item, same_last_digit, NULL),
                          item % 1000);
    ck_assert_uint_eq(table.count, 1000);
    pool_free(&memory);
}
END_TEST

START_TEST(clearing_forgets_every_key_also_when_its_count_wraps)
{
    pool memory = {0};
    intern_table table = {.clearings = UINT32_MAX - 3};
    for (int round = 0; round < 6; round++) {
        for (uint64_t key = 0; key < 200; key++)
            ck_assert(intern_is_new(&table, &memory, key % 100) == (key < 100));
        intern_clear(&table);
    }
    pool_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, items_of_one_hash_stay_apart_as_the_table_grows);
    tcase_add_test(tests, clearing_forgets_every_key_also_when_its_count_wraps);
}
