#include "support/scratch.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/name_table.h"

static char folder[PATH_MAX / 2];
static pid_t owner; /* Check forks, and each child has its own folder */
static pool memory;
static name_table paths;

static void require(bool holds, const char *path)
{
    if (!holds) {
        perror(path);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    enum { OPEN_FOLDERS = 8 };
    if (owner == getpid())
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (owner != getpid()) {
        const char *root = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/synpack-test-XXXXXX", root ? root : "/tmp");
        require(mkdtemp(folder) && atexit(remove_folder) == 0, folder);
        owner = getpid();
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    uint32_t known = name_table_find(&paths, path, strlen(path));
    if (known != NAME_ABSENT)
        return paths.names.items[known];
    const char *copy = pool_string(&memory, path);
    require(copy && name_table_add(&memory, &paths, copy), path);
    return copy;
}

const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    (void)remove(path); /* truncating makes some file systems flush */
    FILE *file = fopen(path, "wb");
    require(file && (!size || fwrite(bytes, size, 1, file) == 1) && fclose(file) == 0, path);
    return path;
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}

const char *file_content(const char *path, size_t *size)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &facts) == 0, path);
    size_t length = (size_t)facts.st_size;
    char *content = POOL_NEW(&memory, char, length + 1);
    require(content && fread(content, 1, length, file) == length && fclose(file) == 0, path);
    if (size)
        *size = length;
    return content;
}
