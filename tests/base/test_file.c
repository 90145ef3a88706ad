#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <synpack/base.h>

#include "support/scratch.h"
#include "support/suite.h"

static spk_error err;

static int sync_failure;

/* Stands in for the C library's. */
int fsync(int fd)
{
    (void)fd;
    errno = sync_failure;
    return sync_failure ? -1 : 0;
}

static spk_file *start_writing(const char *path, const char *text)
{
    spk_file *file = spk_file_create(path, &err);
    if (file) {
        spk_sink sink = spk_file_sink(file);
        (void)sink.write(sink.context, text, strlen(text));
    }
    return file;
}

static bool save(const char *path, const char *text)
{
    spk_file *file = start_writing(path, text);
    return file && spk_file_commit(file, &err);
}

static void assert_only(const char *path, const char *text)
{
    ck_assert_str_eq(file_content(path, NULL), text);
    glob_t litter;
    ck_assert_int_eq(glob(scratch_path(".synpack*"), 0, NULL, &litter), GLOB_NOMATCH);
    globfree(&litter);
}

START_TEST(the_old_file_stands_until_the_commit)
{
    const char *path = scratch_text("out", "old");
    spk_file *first = start_writing(path, "first"), *second = start_writing(path, "second");
    ck_assert_str_eq(file_content(path, NULL), "old");
    ck_assert(spk_file_commit(second, &err));
    spk_file_discard(first);
    assert_only(path, "second");
}
END_TEST

START_TEST(a_kill_leaves_the_old_file_whole)
{
    const char *path = scratch_text("killed", "old");
    pid_t child = fork();
    if (child == 0) {
        start_writing(path, "new");
        (void)raise(SIGKILL);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    ck_assert_str_eq(file_content(path, NULL), "old");
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_file_whole)
{
    const char *path = scratch_text("full", "old");
    struct rlimit before;
    ck_assert(getrlimit(RLIMIT_FSIZE, &before) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    /* Check's own records are files too, so nothing is asserted under the limit. */
    bool limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max}) == 0;
    bool saved = save(path, "more than four bytes");
    ck_assert(setrlimit(RLIMIT_FSIZE, &before) == 0 && limited && !saved);
    ck_assert_int_eq(err.status, SPK_IO_ERROR);
    ck_assert_ptr_nonnull(strstr(err.message, "/full: cannot write: File too large"));
    assert_only(path, "old");
}
END_TEST

START_TEST(links_and_modes_survive)
{
    const char *link = scratch_path("link"), *target = scratch_path("target");
    struct stat status;
    umask(027);
    ck_assert(symlink("target", link) == 0 && save(link, "made through the link"));
    ck_assert(stat(target, &status) == 0 && (status.st_mode & 0777) == 0640);
    ck_assert(chmod(target, 0604) == 0 && save(link, "replaced"));
    ck_assert(stat(target, &status) == 0 && (status.st_mode & 0777) == 0604);
    ck_assert(lstat(link, &status) == 0 && S_ISLNK(status.st_mode));
    assert_only(target, "replaced");
}
END_TEST

START_TEST(pipes_and_open_descriptors_are_written_not_replaced)
{
    const char *pipe = scratch_path("pipe"), *log = scratch_text("log", "earlier, ");
    char text[32] = "";
    ck_assert_int_eq(mkfifo(pipe, 0600), 0);
    int reader = open(pipe, O_RDONLY | O_NONBLOCK);
    ck_assert(reader >= 0 && save(pipe, "piped") && read(reader, text, sizeof text) == 5);
    ck_assert_str_eq(text, "piped");

    int redirected = open(log, O_WRONLY | O_APPEND);
    snprintf(text, sizeof text, "/dev/fd/%d", redirected);
    ck_assert(save(text, "later"));
    assert_only(log, "earlier, later");
    close(redirected);
    close(reader);
}
END_TEST

static void assert_refused(const char *path, const char *cause)
{
    ck_assert_ptr_null(spk_file_create(path, &err));
    ck_assert_msg(strstr(err.message, cause), "%s", err.message);
}

START_TEST(a_path_that_cannot_be_written_fails_at_once)
{
    static char long_path[5000];
    memset(long_path, 'x', sizeof long_path - 1);
    ck_assert_int_eq(symlink("loop", scratch_path("loop")), 0);
    assert_refused(scratch_path("absent/out"), "absent/out: cannot write: No such file or directory");
    assert_refused(scratch_path("."), "Is a directory");
    assert_refused(scratch_path("loop"), "Too many levels of symbolic links");
    assert_refused(long_path, "File name too long");
    assert_refused("", "No such file or directory");
}
END_TEST

START_TEST(only_what_reached_the_disk_replaces_the_old_file)
{
    const char *path = scratch_text("out", "old");
    sync_failure = EIO;
    ck_assert(!save(path, "new"));
    assert_only(path, "old");
    sync_failure = EINVAL;
    ck_assert(save(path, "new"));
    assert_only(path, "new");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_what_reached_the_disk_replaces_the_old_file);
    tcase_add_test(tests, the_old_file_stands_until_the_commit);
    tcase_add_test(tests, a_kill_leaves_the_old_file_whole);
    tcase_add_test(tests, a_full_disk_leaves_the_old_file_whole);
    tcase_add_test(tests, links_and_modes_survive);
    tcase_add_test(tests, pipes_and_open_descriptors_are_written_not_replaced);
    tcase_add_test(tests, a_path_that_cannot_be_written_fails_at_once);
}
