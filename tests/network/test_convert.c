#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <synpack/map.h>

#include "support/random_network.h"
#include "support/reading.h"
#include "support/same_network.h"
#include "support/scratch.h"
#include "support/suite.h"

static size_t count_scratch_files(void)
{
    size_t count = 0;
    DIR *folder = opendir(scratch_path(""));
    while (folder && readdir(folder))
        count++;
    ck_assert(folder && closedir(folder) == 0);
    return count;
}

static void check_file_holds(const char *path, const spk_network *expected)
{
    spk_network *network = must_read(path, NULL);
    ck_assert(same_network(expected, network));
    spk_network_free(network);
}

START_TEST(a_written_network_reads_back_the_same)
{
    const char *path = scratch_path("r\xc3\xa9seau \"1\".json");
    for (uint64_t seed = 0; seed < 120; seed++) {
        spk_error err = {0};
        spk_network *network = random_network(seed, 5 + seed);
        ck_assert_msg(spk_network_write(network, path, NULL, &err), "%s", err.message);
        check_file_holds(path, network);
        spk_network_free(network);
    }
}
END_TEST

static const char *image_bytes(const spk_network *network, size_t *size)
{
    spk_error err = {0};
    spk_image *image = spk_network_map(network, NULL, &(spk_job){.threads = 1}, &err);
    ck_assert_msg(image && spk_image_write(image, scratch_path("net.spk"), &err), "%s", err.message);
    spk_image_free(image);
    return file_content(scratch_path("net.spk"), size);
}

START_TEST(a_converted_file_maps_to_the_same_image)
{
    const char *sources[] = {SOURCE_DIR "/tests/version1/network.json", SOURCE_DIR "/data/reflex.csv",
                             SOURCE_DIR "/data/example.json"};
    spk_network *original = must_read(sources[_i], NULL);
    ck_assert(spk_network_write(original, scratch_path("plain.json"), NULL, NULL));
    spk_network *converted = must_read(scratch_path("plain.json"), NULL);
    size_t size, converted_size;
    const char *bytes = image_bytes(original, &size),
               *converted_bytes = image_bytes(converted, &converted_size);
    ck_assert(size == converted_size && memcmp(bytes, converted_bytes, size) == 0);
    spk_network_free(original);
    spk_network_free(converted);
}
END_TEST

START_TEST(a_stream_gets_its_arrays_inline)
{
    const char *path = scratch_path("stream.json");
    FILE *stream = fopen(path, "w");
    ck_assert_ptr_nonnull(stream);
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/dev/fd/%d", fileno(stream));
    spk_network *network = must_read(SOURCE_DIR "/tests/version1/network.json", NULL);
    ck_assert(spk_network_write(network, descriptor, NULL, NULL));
    fclose(stream);
    ck_assert_ptr_null(strstr(file_content(path, NULL), "file"));
    check_file_holds(path, network);
    spk_network_free(network);
}
END_TEST

START_TEST(no_input_is_replaced)
{
    const char *path = scratch_path("net.json");
    spk_network *original = must_read(SOURCE_DIR "/data/example.json", NULL);
    ck_assert(spk_network_write(original, path, NULL, NULL));
    spk_network *network = must_read(path, NULL);
    spk_network_info info;
    spk_network_describe(network, &info);
    ck_assert_uint_eq(info.file_count, 3);
    ck_assert_int_eq(symlink(path, scratch_path("link.json")), 0);
    const char *outputs[] = {info.files[0], info.files[1], path, scratch_path("link.json")};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        spk_error err;
        ck_assert(!spk_network_write(network, outputs[i], NULL, &err));
        ck_assert_ptr_nonnull(strstr(err.message, "would replace the input"));
    }
    /* With the same stem, its arrays have the inputs' names. */
    ck_assert(spk_network_write(network, scratch_path("net.txt"), NULL, NULL));
    check_file_holds(path, original);
    scratch_text(strrchr(info.files[0], '/') + 1, "edited since");
    ck_assert(!spk_network_write(network, scratch_path("net.txt"), NULL, NULL));
    ck_assert_str_eq(file_content(info.files[0], NULL), "edited since");
    spk_network_free(original);
    spk_network_free(network);
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_network_and_nothing_else)
{
    const char *path = scratch_path("net.json");
    spk_network *old = must_read(SOURCE_DIR "/tests/version1/network.json", NULL),
                *next = must_read(SOURCE_DIR "/data/example.json", NULL);
    ck_assert(spk_network_write(old, path, NULL, NULL));
    size_t files = count_scratch_files();

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE,
              &(struct rlimit){500, usual.rlim_max}); /* the first array fits, and the second does not */
    spk_error err;
    bool written = spk_network_write(next, path, NULL, &err);
    setrlimit(RLIMIT_FSIZE, &usual);

    ck_assert(!written && err.status == SPK_IO_ERROR);
    ck_assert_uint_eq(count_scratch_files(), files);
    check_file_holds(path, old);
    spk_network_free(old);
    spk_network_free(next);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_written_network_reads_back_the_same);
    tcase_add_loop_test(tests, a_converted_file_maps_to_the_same_image, 0, 3);
    tcase_add_test(tests, a_stream_gets_its_arrays_inline);
    tcase_add_test(tests, no_input_is_replaced);
    tcase_add_test(tests, a_full_disk_leaves_the_old_network_and_nothing_else);
}
