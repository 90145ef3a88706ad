/* The C side of benchmark.py. Does what one command does, through the library, and prints the seconds of each
 * stage, which it learns from the progress callback. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <synpack/synpack.h>
#include <time.h>

typedef struct stopwatch {
    char stage[128];
    struct timespec since;
} stopwatch;

/* What a feature has opened, for main to free. */
typedef struct bench {
    char **operands;
    spk_job job;
    spk_error err;
    spk_network *network;
    spk_image *image;
    spk_file *file;
} bench;

static bool enter_stage(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    stopwatch *watch = context;
    if (strcmp(stage, watch->stage) == 0)
        return true;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (watch->stage[0])
        printf("%s\t%.9f\n", watch->stage,
               (double)(now.tv_sec - watch->since.tv_sec) +
                   (double)(now.tv_nsec - watch->since.tv_nsec) * 1e-9);
    snprintf(watch->stage, sizeof watch->stage, "%s", stage);
    watch->since = now;
    return true;
}

static bool enter(bench *b, const char *stage)
{
    return enter_stage(b->job.context, stage, 0, 0);
}

/* Its inner stages count as one. */
static bool read_network(bench *b, const char *path)
{
    enter(b, "read");
    b->network = spk_network_read(path, NULL, &(spk_job){.threads = b->job.threads}, &b->err);
    return b->network;
}

static bool open_image(bench *b, const char *path)
{
    enter(b, "open");
    b->image = spk_image_read(path, &b->err);
    return b->image;
}

static bool create_output(bench *b, const char *path)
{
    b->file = spk_file_create(path, &b->err);
    return b->file;
}

static bool convert(bench *b)
{
    return read_network(b, b->operands[0]) && enter(b, "write") &&
           spk_network_write(b->network, b->operands[1], &b->job, &b->err);
}

static bool map(bench *b)
{
    if (read_network(b, b->operands[0]) && enter(b, "start"))
        b->image = spk_network_map(b->network, NULL, &b->job, &b->err);
    return b->image && enter(b, "write") && spk_image_write(b->image, b->operands[1], &b->err);
}

static bool verify(bench *b)
{
    return read_network(b, b->operands[0]) && open_image(b, b->operands[1]) &&
           spk_image_verify(b->image, b->network, &b->job, &b->err);
}

static bool dump(bench *b)
{
    return open_image(b, b->operands[0]) && create_output(b, b->operands[1]) &&
           spk_image_write_json(b->image, spk_file_sink(b->file), &b->job, &b->err);
}

static bool trace(bench *b)
{
    return open_image(b, b->operands[0]) && create_output(b, b->operands[1]) &&
           spk_image_show_targets(b->image, 0, 0, SPK_SHOW_TEXT, spk_file_sink(b->file), &b->err);
}

static bool report(bench *b)
{
    return open_image(b, b->operands[0]) && create_output(b, b->operands[1]) &&
           spk_image_write_report(b->image, NULL, spk_file_sink(b->file), &b->job, &b->err);
}

static bool encode(bench *b)
{
    return enter(b, "start") && create_output(b, b->operands[1]) &&
           spk_lists_show_file(b->operands[0], SPK_SHOW_JSON, spk_file_sink(b->file), &b->job, &b->err);
}

static bool advance_and_write(bench *b, spk_run *run)
{
    size_t count;
    if (!spk_run_advance(run, (uint32_t)strtoul(b->operands[2], NULL, 10), &b->job, &b->err))
        return false;
    const spk_spike *spikes = spk_run_spikes(run, &count);
    return enter(b, "write") && create_output(b, b->operands[3]) &&
           spk_spikes_write(b->image, spikes, count, true, spk_file_sink(b->file), &b->err);
}

static bool run_image(bench *b)
{
    size_t count;
    if (!open_image(b, b->operands[0]) || !enter(b, "read"))
        return false;
    spk_spike *spikes = spk_spikes_read(b->image, b->operands[1], &count, &b->err);
    spk_run *run = spikes && enter(b, "start") ? spk_run_create(b->image, &b->job, &b->err) : NULL;
    bool done = run && spk_run_inject(run, spikes, count, &b->err) && advance_and_write(b, run);
    spk_run_free(run);
    spk_spikes_free(spikes);
    return done;
}

static bool evaluate(bench *b)
{
    spk_data *data = read_network(b, b->operands[0]) ? spk_data_read(b->operands[1], &b->err) : NULL;
    spk_evaluation *result =
        data ? spk_network_evaluate(b->network, NULL, data, NULL, &b->job, &b->err) : NULL;
    bool done = result;
    spk_evaluation_free(result);
    spk_data_free(data);
    return done;
}

static const struct {
    const char *name;
    int operands;
    bool (*run)(bench *);
} FEATURES[] = {{"convert", 2, convert}, {"map", 2, map},       {"verify", 2, verify},
                {"dump", 2, dump},       {"trace", 2, trace},   {"report", 2, report},
                {"run", 4, run_image},   {"encode", 2, encode}, {"eval", 2, evaluate}};

static int measure(bool (*run)(bench *), char **operands)
{
    stopwatch watch = {0};
    bench b = {.operands = operands, .job = {.progress = enter_stage, .context = &watch}};
    bool done = run(&b);
    if (b.file)
        done = spk_file_finish(b.file, done, &b.err);
    enter(&b, "free");
    spk_image_free(b.image);
    spk_network_free(b.network);
    enter(&b, "end");
    if (!done)
        fprintf(stderr, "%s\n", b.err.message);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **words)
{
    for (size_t i = 0; i < sizeof FEATURES / sizeof *FEATURES; i++)
        if (count == 2 + FEATURES[i].operands && strcmp(words[1], FEATURES[i].name) == 0)
            return measure(FEATURES[i].run, words + 2);
    fputs("usage: bench_driver FEATURE OPERAND...; benchmark.py calls it\n", stderr);
    return EXIT_FAILURE;
}
