#include "read/array_store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/error.h"
#include "base/input.h"
#include "base/numbers.h"
#include "network/network.h"
#include "read/npy.h"

enum { DEFLATE_BEST_RATIO = 1032 };

static bool fail_zip(zip_error_t *cause, spk_error *err)
{
    if (zip_error_code_zip(cause) == ZIP_ER_MEMORY || errno == ENOMEM) /* libzip also gives it other codes */
        return fail_memory(err);
    return fail_input(err, "is not a sound .npz file: %s", zip_error_strerror(cause));
}

static void close_archive(array_store *store)
{
    if (store->archive)
        zip_discard(store->archive);
    free(store->archive_path);
    store->archive = NULL;
    store->archive_path = NULL;
}

static bool open_archive(array_store *store, const char *path, uint64_t size, spk_error *err)
{
    close_archive(store);
    int code;
    store->archive = zip_open(path, ZIP_RDONLY, &code);
    if (!store->archive) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        fail_zip(&cause, err);
        zip_error_fini(&cause);
        return false;
    }
    store->archive_size = size;
    store->archive_path = strdup(path);
    return store->archive_path || fail_memory(err);
}

static bool find_member(zip_t *archive, const char *key, zip_int64_t *index, spk_error *err)
{
    char name[MAX_NAME_BYTES];
    zip_int64_t count = zip_get_num_entries(archive, 0);
    *index = count == 1 ? 0 : -1;
    if (key)
        *index = snprintf(name, sizeof name, "%s.npy", key) < (int)sizeof name
                     ? zip_name_locate(archive, name, 0)
                     : -1;
    if (*index >= 0)
        return true;
    char held[200] = "none";
    size_t used = 0;
    for (zip_int64_t i = 0; i < count && used < sizeof held; i++) {
        const char *member = zip_get_name(archive, (zip_uint64_t)i, 0),
                   *dot = member ? strrchr(member, '.') : NULL;
        if (dot)
            used += (size_t)snprintf(held + used, sizeof held - used, "%s\"%.*s\"", used ? ", " : "",
                                     (int)(dot - member), member);
    }
    if (key)
        return fail_input(err, "has no array \"%s\"; it has %s", key, held);
    return fail_input(err, "needs a \"key\" to say which array; it has %s", held);
}

static bool inflate_exactly(zip_file_t *file, char *bytes, size_t size, spk_error *err)
{
    for (zip_int64_t part; size; bytes += part, size -= (size_t)part)
        if ((part = zip_fread(file, bytes, size)) <= 0)
            return part ? fail_zip(zip_file_get_error(file), err)
                        : fail_input(err, "is shorter than the archive declares");
    return true;
}

/* The array's header must agree with the declared size before memory is spent on it. */
static bool inflate_array(array_store *store, zip_file_t *file, uint64_t size, spk_array *array,
                          spk_error *err)
{
    char head[NPY_HEAD_BYTES];
    size_t head_size = MIN(size, sizeof head);
    if (size / DEFLATE_BEST_RATIO > store->archive_size)
        return fail_input(err, "declares %" PRIu64 " bytes, more than the archive can hold", size);
    if (!inflate_exactly(file, head, head_size, err) || !npy_check_head(head, size, err))
        return false;
    char *bytes = POOL_NEW(&store->memory, char, size);
    if (!bytes)
        return fail_memory(err);
    memcpy(bytes, head, head_size);
    if (!inflate_exactly(file, bytes + head_size, size - head_size, err))
        return false;
    zip_int64_t beyond = zip_fread(file, head, 1); /* libzip compares the checksum at the end */
    if (beyond)
        return beyond < 0 ? fail_zip(zip_file_get_error(file), err)
                          : fail_input(err, "expands past the size that the archive declares");
    return npy_parse(bytes, size, &store->memory, array, err);
}

static bool load_member(array_store *store, const char *key, spk_array *array, spk_error *err)
{
    zip_int64_t index;
    zip_stat_t member;
    if (!find_member(store->archive, key, &index, err))
        return false;
    zip_file_t *file = zip_stat_index(store->archive, (zip_uint64_t)index, 0, &member) == 0
                           ? zip_fopen_index(store->archive, member.index, 0)
                           : NULL;
    if (!file)
        return fail_zip(zip_get_error(store->archive), err);
    bool loaded =
        inflate_array(store, file, member.size, array, err) || fail_within(err, "%s: ", member.name);
    zip_fclose(file);
    return loaded;
}

static bool map_file(array_store *store, const char *path, file_mapping *mapped, spk_error *err)
{
    if (!VEC_RESERVE(&store->memory, &store->mappings, 1))
        return fail_memory(err);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not make us wait */
    if (descriptor < 0)
        return fail_reading(err);
    struct stat facts;
    bool done = fstat(descriptor, &facts) == 0 || fail_reading(err);
    if (done && (!S_ISREG(facts.st_mode) || facts.st_size == 0))
        done = fail_input(err, S_ISREG(facts.st_mode) ? "is empty" : "is not a regular file");
    if (done) {
        mapped->size = (size_t)facts.st_size;
        mapped->bytes = mmap(NULL, mapped->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        done = mapped->bytes != MAP_FAILED || fail_reading(err);
    }
    if (done)
        store->mappings.items[store->mappings.count++] = *mapped;
    close(descriptor);
    return done;
}

bool array_store_load(array_store *store, const char *path, const char *key, spk_array *array, spk_error *err)
{
    errno = 0;
    if (store->archive_path && strcmp(store->archive_path, path) == 0)
        return load_member(store, key, array, err);
    file_mapping file = {0};
    if (!map_file(store, path, &file, err))
        return false;
    if (file.size >= 2 && memcmp(file.bytes, "PK", 2) == 0)
        return open_archive(store, path, file.size, err) && load_member(store, key, array, err);
    if (key)
        return fail_input(err, "is not a .npz file, so it has no \"key\"");
    return npy_parse(file.bytes, file.size, &store->memory, array, err);
}

void array_store_clear(array_store *store)
{
    for (size_t i = 0; i < store->mappings.count; i++)
        munmap(store->mappings.items[i].bytes, store->mappings.items[i].size);
    memset(&store->mappings, 0, sizeof store->mappings);
    pool_free(&store->memory);
}

void array_store_close(array_store *store)
{
    array_store_clear(store);
    close_archive(store);
}
