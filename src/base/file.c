/* Output files that appear whole or not at all. Where the file system allows it the file has no name until
 * it is committed, so not even a kill leaves anything behind. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

enum { MAX_LINKS = 40, MAX_NAME_TRIES = 1000, NEW_FILE_MODE = 0666, PERMISSIONS = 0777 };

struct spk_file {
    int descriptor;
    int failure;              /* the errno of the first write that failed */
    size_t cached;            /* the bytes written since the last were passed on to the disk */
    bool in_place;            /* a device, a pipe or an open descriptor, which cannot be replaced */
    char path[PATH_MAX];      /* as the caller gave it */
    char target[PATH_MAX];    /* with its symbolic links followed */
    char temporary[PATH_MAX]; /* "" while the file has no name */
};

/* The helpers below leave the cause of a failure in errno. */
static bool fail_errno(int number)
{
    errno = number;
    return false;
}

/* The path of `name` in the folder of `sibling`. */
static bool path_beside(char path[PATH_MAX], const char *sibling, const char *name)
{
    const char *slash = strrchr(sibling, '/');
    int folder = slash && name[0] != '/' ? (int)(slash + 1 - sibling) : 0;
    return snprintf(path, PATH_MAX, "%.*s%s", folder, sibling, name) < PATH_MAX || fail_errno(ENAMETOOLONG);
}

/* Such as /dev/stdout's target: the link stands for a file that someone has open, not for a path. */
static bool is_descriptor_link(const char *path)
{
    struct stat link, descriptors;
    return lstat(path, &link) == 0 && stat("/proc/self/fd", &descriptors) == 0 &&
           link.st_dev == descriptors.st_dev;
}

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static bool follow_links(spk_file *file)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char content[PATH_MAX], next[PATH_MAX];
        ssize_t length = readlink(file->target, content, sizeof content - 1);
        if (length < 0)
            return true;
        file->in_place = is_descriptor_link(file->target);
        if (file->in_place)
            return true;
        content[length] = '\0';
        if (!path_beside(next, file->target, content))
            return false;
        memcpy(file->target, next, strlen(next) + 1);
    }
    return fail_errno(ELOOP);
}

static bool create_at(spk_file *file, const char *path)
{
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    return file->descriptor >= 0;
}

static bool link_at(spk_file *file, const char *path)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool claim_temporary_name(spk_file *file, bool (*claim)(spk_file *file, const char *path))
{
    for (int try = 0; try < MAX_NAME_TRIES; try++) {
        char name[64];
        snprintf(name, sizeof name, ".synpack-%d-%d-%d.tmp", (int)getpid(), file->descriptor, try);
        if (path_beside(file->temporary, file->target, name) && claim(file, file->temporary))
            return true;
        if (errno != EEXIST)
            break;
    }
    file->temporary[0] = '\0';
    return false;
}

static bool open_temporary(spk_file *file)
{
    char folder[PATH_MAX];
    if (!path_beside(folder, file->target, "."))
        return false;
    if (access("/proc/self/fd", X_OK) == 0)
        file->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    return file->descriptor >= 0 || claim_temporary_name(file, create_at);
}

static bool open_output(spk_file *file)
{
    if (strcmp(file->path, "/dev/stdout") == 0) { /* a socket cannot be opened again */
        file->in_place = true;
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        return file->descriptor >= 0;
    }
    if (!follow_links(file))
        return false;
    struct stat old;
    if (stat(file->target, &old) != 0)
        return errno == ENOENT && file->target[0] && open_temporary(file);
    file->in_place |= !S_ISREG(old.st_mode);
    if (file->in_place) {
        /* Appending keeps what a shell's >> was meant to keep. */
        file->descriptor = open(file->target, O_WRONLY | O_APPEND | O_CLOEXEC);
        return file->descriptor >= 0;
    }
    if (access(file->target, W_OK) != 0 || !open_temporary(file))
        return false;
    (void)fchmod(file->descriptor, old.st_mode & PERMISSIONS); /* some file systems have no modes */
    return true;
}

static bool fail_output(const char *path, int number, spk_error *err)
{
    char cause[128];
    return fail_as(err, SPK_IO_ERROR, "%s: cannot write: %s", path, strerror_r(number, cause, sizeof cause));
}

spk_file *spk_file_create(const char *path, spk_error *err)
{
    size_t size = strlen(path) + 1;
    if (size > PATH_MAX)
        return fail_output(path, ENAMETOOLONG, err), NULL;
    spk_file *file = calloc(1, sizeof *file);
    if (!file)
        return (void)fail_memory(err), NULL;
    file->descriptor = -1;
    memcpy(file->path, path, size);
    memcpy(file->target, path, size);
    if (open_output(file))
        return file;
    fail_output(path, errno, err);
    spk_file_discard(file);
    return NULL;
}

/* Lets the disk work while a large file is still being written, and frees the cache of what it has stored. */
static void write_behind(spk_file *file, size_t size)
{
    enum { MOST_CACHED = 64 << 20 };
    file->cached += size;
    if (file->cached < MOST_CACHED || file->in_place)
        return;
    (void)posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    file->cached = 0;
}

static bool write_all(void *context, const void *bytes, size_t size)
{
    spk_file *file = context;
    const char *rest = bytes;
    while (size && !file->failure) {
        ssize_t written = write(file->descriptor, rest, size);
        if (written >= 0) {
            rest += written;
            size -= (size_t)written;
            write_behind(file, (size_t)written);
        } else if (errno != EINTR) {
            file->failure = errno;
        }
    }
    return !file->failure;
}

bool file_is_stream(const spk_file *file)
{
    return file->in_place;
}

spk_sink spk_file_sink(spk_file *file)
{
    return (spk_sink){.write = write_all, .context = file};
}

/* Or else a power cut could leave the new name on a file whose bytes never reached the disk. Some file
 * systems cannot sync. */
static bool sync_bytes(const spk_file *file)
{
    return fsync(file->descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

static bool put_in_place(spk_file *file)
{
    if (file->failure)
        return fail_errno(file->failure);
    if (!file->in_place && !(sync_bytes(file) && (file->temporary[0] || claim_temporary_name(file, link_at))))
        return false;
    int closed = close(file->descriptor); /* where a network file system reports a full disk */
    file->descriptor = -1;
    if (closed != 0 || (!file->in_place && rename(file->temporary, file->target) != 0))
        return false;
    file->temporary[0] = '\0';
    return true;
}

bool spk_file_commit(spk_file *file, spk_error *err)
{
    bool done = put_in_place(file) || fail_output(file->path, errno, err);
    spk_file_discard(file);
    return done;
}

void spk_file_discard(spk_file *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary[0])
        unlink(file->temporary);
    free(file);
}

bool spk_file_finish(spk_file *file, bool written, spk_error *err)
{
    if (written || file->failure)
        return spk_file_commit(file, err);
    spk_file_discard(file);
    return false;
}
