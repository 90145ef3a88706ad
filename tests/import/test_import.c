/* What only a caller of the library can see. test_import_*.py check the formats. */
#include <hdf5.h>
#include <pthread.h>
#include <string.h>

#include <synpack/read.h>

#include "network/network.h"
#include "support/small_hdf5.h"
#include "support/suite.h"

typedef struct importing {
    const char *path;
    spk_read_options options;
    int64_t weight_sum; /* over all rounds */
} importing;

static void *import_repeatedly(void *context)
{
    importing *work = context;
    for (int round = 0; round < 10; round++) {
        spk_network *network = spk_network_read(work->path, &work->options, NULL, NULL);
        for (size_t i = 0; network && i < network->projections.count; i++)
            for (uint32_t k = 0; k < network->projections.items[i].weight_count; k++)
                work->weight_sum += network->projections.items[i].weights[k] * (int64_t)(k + 1);
        spk_network_free(network);
    }
    return NULL;
}

START_TEST(two_threads_import_one_file_at_once)
{
    const char *path = small_hdf5("shared.h5", small_hdf5_texts[_i]);
    importing alone = {path, small_hdf5_options(_i), 0}, here = alone, there = alone;
    import_repeatedly(&alone);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, import_repeatedly, &there), 0);
    import_repeatedly(&here);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_int_ne(alone.weight_sum, 0);
    ck_assert_int_eq(here.weight_sum, alone.weight_sum);
    ck_assert_int_eq(there.weight_sum, alone.weight_sum);
}
END_TEST

static herr_t count_report(hid_t stack, void *count)
{
    (void)stack;
    ++*(int *)count;
    return 0;
}

START_TEST(the_callers_use_of_libhdf5_is_left_as_it_was)
{
    const char *faulty = small_hdf5("faulty.h5", "layer/0/type \"dense");
    const char *sound = small_hdf5("sound.h5", small_hdf5_texts[SMALL_KERAS]);
    int reports = 0;
    H5Eset_auto2(H5E_DEFAULT, count_report, &reports);
    spk_error err;
    ck_assert_ptr_null(spk_network_read(faulty, NULL, NULL, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "layer0: shape: is missing"));
    spk_network_free(spk_network_read(sound, NULL, NULL, NULL));
    ck_assert_int_eq(reports, 0);
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    H5Fclose(-1);
    ck_assert_int_eq(reports, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, two_threads_import_one_file_at_once, 0, SMALL_HDF5_COUNT);
    tcase_add_test(tests, the_callers_use_of_libhdf5_is_left_as_it_was);
}
