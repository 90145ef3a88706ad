#include "base/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/error.h"
#include "base/job.h"

/* Real text shrinks less than 100 times. A small file is harmless whatever it does. */
enum { PIECE_BYTES = 1 << 17, MAX_EXPANSION = 250, HARMLESS_BYTES = 16 << 20 };

static bool starts_with(const input *in, const char *mark)
{
    return in->size >= strlen(mark) && memcmp(in->bytes, mark, strlen(mark)) == 0;
}

bool input_open(input *in, const char *path, spk_error *err)
{
    *in = (input){.buffer = malloc(PIECE_BYTES + 1)};
    struct stat facts;
    if (!in->buffer)
        return fail_memory(err);
    if (stat(path, &facts) != 0)
        return fail_reading(errno, err);
    in->file_size = (uint64_t)facts.st_size;
    errno = ENOMEM; /* zlib sets it only when open fails */
    in->file = gzopen(path, "rbe");
    if (!in->file)
        return fail_reading(errno, err);
    if (!input_next(in, err))
        return false;
    if (starts_with(in, "\xff\xfe") || starts_with(in, "\xfe\xff"))
        return fail_input(err, "is UTF-16 text; save it as UTF-8");
    if (starts_with(in, BYTE_ORDER_MARK)) {
        in->bytes += 3;
        in->size -= 3;
    }
    return true;
}

/* Reads into the buffer, after the bytes that it keeps. */
static bool read_piece(input *in, size_t kept, size_t wanted, spk_error *err)
{
    int size = gzread(in->file, in->buffer + kept, (unsigned)wanted), status;
    gzerror(in->file, &status);
    if (status == Z_ERRNO)
        return fail_reading(errno, err);
    if (status == Z_MEM_ERROR)
        return fail_memory(err);
    if (status != Z_OK)
        return fail_input(err, "its gzip data is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
    if (gztell(in->file) > HARMLESS_BYTES && !gzdirect(in->file) && gzoffset(in->file) >= 0 &&
        gztell(in->file) / MAX_EXPANSION > gzoffset(in->file))
        return fail_input(err, "its gzip data expands over the limit of %d times; unpack it first",
                          MAX_EXPANSION);
    in->bytes = in->buffer;
    in->size = kept + (size_t)size;
    in->buffer[in->size] = 0;
    in->last = (size_t)size < wanted;
    return true;
}

bool input_next(input *in, spk_error *err)
{
    return read_piece(in, 0, PIECE_BYTES, err);
}

bool input_extend(input *in, spk_error *err)
{
    memmove(in->buffer, in->bytes, in->size);
    char *larger = realloc(in->buffer, 2 * in->size + 1);
    if (!larger)
        return fail_memory(err);
    in->bytes = in->buffer = larger;
    return read_piece(in, in->size, in->size, err);
}

bool input_report(const input *in, const spk_job *job, spk_error *err)
{
    return job_report(job, "reading", in->file_size ? (uint64_t)gzoffset(in->file) : 0, in->file_size, err);
}

bool input_is_plain_file(const input *in)
{
    return in->file_size && gzdirect(in->file);
}

void input_close(input *in)
{
    gzclose(in->file);
    free(in->buffer);
    *in = (input){0};
}
