#include "support/plain_image.h"

#include <stdlib.h>

#include <synpack/inspect.h>
#include <synpack/run.h>

#include "base/error.h"
#include "base/numbers.h"
#include "image/directory.h"
#include "run/run.h"

static void append_inflated(const spk_image *image, const stream *data, collected *plain)
{
    byte_reader in;
    const uint8_t *packed = image_fetch(image, data, &plain->memory, NULL);
    if (!packed || !stream_unpack(data, packed, &plain->memory, &in, NULL) ||
        !collect_into(plain).write(plain, in.at, data->size))
        abort();
}

void image_to_plain(const spk_image *image, collected *plain)
{
    stream directory;
    if (!directory_pack(image, &directory, &plain->memory, NULL) ||
        !collect_into(plain).write(plain, (uint8_t[]){directory.size % 256, directory.size / 256}, 2))
        abort();
    append_inflated(image, &directory, plain);
    for (uint32_t i = 0; i < image_block_count(image); i++)
        append_inflated(image, &image->blocks[i].data, plain);
}

static byte_reader take(byte_reader *in, size_t size)
{
    byte_reader section = {.at = in->at, .end = in->at + MIN(size, bytes_left(in))};
    in->at = section.end;
    return section;
}

static bool repack(spk_image *image, byte_reader in, spk_error *err)
{
    byte_reader size = take(&in, 2);
    byte_reader directory = take(&in, bytes_left(&size) == 2 ? size.at[0] + 256U * size.at[1] : 0);
    image->version = 2;
    if (!directory_unpack(&directory, bytes_left(&in), image, err))
        return false;
    for (uint32_t i = 0; i < image_block_count(image); i++) {
        stream *data = &image->blocks[i].data;
        byte_reader block = take(&in, data->size);
        if (!stream_pack(data, block.at, bytes_left(&block), bytes_left(&block), &image->memory, err))
            return false;
    }
    return true;
}

spk_image *image_from_plain(const void *plain, size_t size, spk_error *err)
{
    spk_image *unchecked = image_allocate(err), *image = NULL;
    collected file = {0};
    if (unchecked &&
        repack(unchecked, (byte_reader){.at = plain, .end = (const uint8_t *)plain + size}, err) &&
        spk_image_write_bytes(unchecked, collect_into(&file), err))
        image = spk_image_read_bytes(file.bytes.items, file.bytes.count, err);
    pool_free(&file.memory);
    spk_image_free(unchecked);
    return image;
}

/* A few bytes of runs can stand for gigabytes of output. */
static bool take_a_megabyte(void *total, const void *bytes, size_t size)
{
    (void)bytes;
    return (*(size_t *)total += size) < 1 << 20;
}

static void inspect_image(const spk_image *image, const spk_job *job)
{
    size_t total = 0;
    const spk_sink sink = {take_a_megabyte, &total};
    (void)spk_image_write_report(image, NULL, sink, job, NULL);
    for (unsigned style = SPK_SHOW_TEXT; style <= SPK_SHOW_JSON; style++) {
        (void)spk_image_show_targets(image, HIDDEN, 1, style, sink, NULL);
        (void)spk_image_show_sources(image, OUT, 1, style, sink, job, NULL);
    }
    (void)spk_image_show_core(image, OUT_CORE, SPK_SHOW_JSON, sink, NULL);
    (void)spk_image_show(image, false, sink, job, NULL);
}

static void run_briefly(const spk_image *image, delivery way, const spk_job *job)
{
    spk_error err;
    spk_run *run = run_create(image, way, job, &err);
    if (!run)
        return;
    spk_run_set_wrapping(run, true);
    for (uint32_t p = 0; p < spk_image_summary(image)->populations; p++)
        (void)spk_run_set_poisson(run, p, 0.7, p, &err);
    (void)spk_run_advance(run, 4, job, &err);
    (void)spk_run_activity(run, job, &(spk_activity){0}, &err);
    spk_run_free(run);
}

bool exercise_image(const spk_image *image, const spk_network *network)
{
    const spk_job job = {.threads = 1};
    size_t total = 0;
    uint32_t index, place;
    spk_error err;
    (void)spk_image_write_json(image, (spk_sink){take_a_megabyte, &total}, &job, &err);
    (void)spk_image_find_neuron(image, OUT, 1, &index, &place, &err);
    (void)spk_image_find_core(image, 1, 4, &index, &err);
    inspect_image(image, &job);
    run_briefly(image, BY_MESSAGES, &job);
    run_briefly(image, DIRECTLY, &job);
    return spk_image_verify(image, network, &job, &err);
}
