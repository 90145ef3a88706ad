#include "read/npz.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "base/error.h"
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

void npz_close(npz_file *npz)
{
    if (npz->archive)
        zip_discard(npz->archive);
    free(npz->path);
    *npz = (npz_file){0};
}

bool npz_open(npz_file *npz, const char *path, uint64_t size, spk_error *err)
{
    npz_close(npz);
    int code;
    errno = 0;
    npz->archive = zip_open(path, ZIP_RDONLY, &code);
    if (!npz->archive) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        fail_zip(&cause, err);
        zip_error_fini(&cause);
        return false;
    }
    npz->size = size;
    npz->path = strdup(path);
    return npz->path || fail_memory(err);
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
    for (zip_int64_t got; size; bytes += got, size -= (size_t)got)
        if ((got = zip_fread(file, bytes, size)) <= 0)
            return got ? fail_zip(zip_file_get_error(file), err)
                       : fail_input(err, "is shorter than the archive declares");
    return true;
}

/* The array's header must agree with the declared size before memory is spent on it. */
static bool inflate_array(const npz_file *npz, zip_file_t *file, uint64_t size, pool *memory,
                          spk_array *array, spk_error *err)
{
    char head[NPY_HEAD_BYTES];
    size_t head_size = MIN(size, sizeof head);
    if (size / DEFLATE_BEST_RATIO > npz->size)
        return fail_input(err, "declares %" PRIu64 " bytes, more than the archive can hold", size);
    if (!inflate_exactly(file, head, head_size, err) || !npy_parse_head(head, size, array, &(size_t){0}, err))
        return false;
    char *bytes = POOL_NEW(memory, char, size);
    if (!bytes)
        return fail_memory(err);
    memcpy(bytes, head, head_size);
    if (!inflate_exactly(file, bytes + head_size, size - head_size, err))
        return false;
    zip_int64_t beyond = zip_fread(file, head, 1); /* libzip compares the checksum at the end */
    if (beyond)
        return beyond < 0 ? fail_zip(zip_file_get_error(file), err)
                          : fail_input(err, "expands past the size that the archive declares");
    return npy_parse(bytes, size, memory, array, err);
}

bool npz_load(npz_file *npz, const char *key, pool *memory, spk_array *array, spk_error *err)
{
    zip_int64_t index;
    zip_stat_t member;
    errno = 0;
    if (!find_member(npz->archive, key, &index, err))
        return false;
    zip_file_t *file = zip_stat_index(npz->archive, (zip_uint64_t)index, 0, &member) == 0
                           ? zip_fopen_index(npz->archive, member.index, 0)
                           : NULL;
    if (!file)
        return fail_zip(zip_get_error(npz->archive), err);
    bool loaded =
        inflate_array(npz, file, member.size, memory, array, err) || fail_within(err, "%s: ", member.name);
    zip_fclose(file);
    return loaded;
}
