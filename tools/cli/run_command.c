#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "show_options.h"

/* A run goes in chunks of steps, between which its recording is written out. This bounds their memory. */
enum { CHUNK_SPIKES = 1 << 22 };
enum { DEFAULT_DURATION_MS = 1000, MANY_ROWS = 10 * 1000 * 1000 };

typedef struct run_session {
    const call *args;
    uint32_t steps, chunk_start;
    double drawn_rows; /* the recorded spikes of Poisson sources in a step, on average */
    spk_image *image;
    spk_run *run;
    spk_file *spike_file, *state_file, *plot_file;
    spk_raster *raster;
    double run_seconds;
} run_session;

/* Finds the population whose name is the text up to `end`. */
static bool find_population(const run_session *self, const char *text, const char *end, uint32_t *index,
                            spk_error *err)
{
    char *name = strndup(text, (size_t)(end - text));
    bool found = name ? spk_image_find_population(self->image, name, index, err)
                      : fail(err, SPK_NO_MEMORY, "out of memory");
    free(name);
    return found;
}

/* The host's populations, or the first one if the host has none. */
static bool drive_inputs(const run_session *self, double rate, uint64_t seed, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(self->image);
    for (uint32_t p = 0; p < summary->populations; p++) {
        bool driven = summary->host_blocks ? spk_image_population(self->image, p)->host : p == 0;
        if (driven && !spk_run_set_poisson(self->run, p, rate, seed, err))
            return false;
    }
    return true;
}

static uint64_t chosen_seed(const run_session *self)
{
    return argument_integer(self->args, "seed", spk_image_summary(self->image)->seed);
}

static bool add_poisson(const run_session *self, const char *text, spk_error *err)
{
    const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
    char *end;
    double rate = strtod(number, &end);
    if (end == number || *end || !(rate >= 0 && rate <= 1))
        wrong_call(self->args, "--poisson %s: the rate must be from 0 to 1, in spikes per step", text);
    uint64_t seed = chosen_seed(self);
    if (!equals)
        return drive_inputs(self, rate, seed, err);
    uint32_t population = 0;
    return find_population(self, text, equals, &population, err) &&
           spk_run_set_poisson(self->run, population, rate, seed, err);
}

static bool add_probe(const run_session *self, const char *text, spk_error *err)
{
    const char *colon = strrchr(text, ':');
    uint64_t neuron = 0;
    const char *end = colon ? parse_integer(colon + 1, &neuron) : NULL;
    if (!end || *end || neuron > UINT32_MAX)
        wrong_call(self->args, "--probe %s: give a population and a neuron's number, as in out:2", text);
    uint32_t population = 0;
    return find_population(self, text, colon, &population, err) &&
           spk_run_add_probe(self->run, population, (uint32_t)neuron, err);
}

static bool for_each_argument(const run_session *self, const char *option,
                              bool (*add)(const run_session *, const char *, spk_error *), spk_error *err)
{
    for (size_t i = 0; i < argument_count(self->args, option); i++)
        if (!add(self, argument_text_at(self->args, option, i), err))
            return false;
    return true;
}

static bool record(run_session *self, uint32_t index, bool on, spk_error *err)
{
    const spk_population_info *population = spk_image_population(self->image, index);
    spk_values hz = population->attributes[SPK_POISSON_HZ];
    for (uint32_t i = 0; on && i < hz.count; i++)
        self->drawn_rows +=
            hz.values[i] * spk_image_summary(self->image)->step_ms / 1000 * population->size / hz.count;
    return spk_run_set_recording(self->run, index, on, err);
}

/* A spike file has every spike. A plot alone leaves the Poisson sources out, since they show nothing. */
static bool choose_recording(run_session *self, spk_error *err)
{
    const call *args = self->args;
    const size_t named = argument_count(args, "record");
    const bool written = argument_given(args, "output"), drawn = argument_given(args, "plot");
    for (uint32_t p = 0; p < spk_image_summary(self->image)->populations; p++) {
        bool is_source = spk_image_population(self->image, p)->attributes[SPK_POISSON_HZ].count;
        if (!record(self, p, !named && (written || (drawn && !is_source)), err))
            return false;
    }
    if (self->drawn_rows * self->steps >= MANY_ROWS)
        fprintf(
            stderr,
            "note: the Poisson sources will take %.0f million rows; to leave them out, --record the others\n",
            self->drawn_rows * self->steps / 1e6);
    for (size_t i = 0; i < named; i++) {
        uint32_t p;
        if (!spk_image_find_population(self->image, argument_text_at(args, "record", i), &p, err) ||
            !record(self, p, true, err))
            return false;
    }
    return for_each_argument(self, "probe", add_probe, err);
}

static bool choose_steps(run_session *self, spk_error *err)
{
    const call *args = self->args;
    self->steps = (uint32_t)argument_integer(args, "steps", 0);
    if (argument_given(args, "steps"))
        return true;
    if (!argument_given(args, "duration") && !spk_image_summary(self->image)->step_ms)
        wrong_call(args, "--steps is missing, and this image's steps have no length for a --duration");
    return spk_image_steps_in(self->image, argument_real(args, "duration", DEFAULT_DURATION_MS), &self->steps,
                              err) ||
           fail_in(err, "--duration");
}

static bool inject_file(const run_session *self, const char *path, spk_error *err)
{
    size_t count;
    spk_spike *spikes = spk_spikes_read(self->image, path, &count, err);
    if (!spikes)
        return false;
    size_t played = count;
    while (played && spikes[played - 1].step >= self->steps)
        played--;
    if (played < count)
        fprintf(stderr, "note: the run ends before %zu of the input's %zu spikes; its last is in step %u\n",
                count - played, count, spikes[count - 1].step);
    bool added = spk_run_inject(self->run, spikes, played, err);
    spk_spikes_free(spikes);
    return added;
}

static bool open_option_file(const run_session *self, const char *option, spk_file **file, spk_error *err)
{
    const char *path = argument_text(self->args, option);
    if (path)
        *file = spk_file_create(path, err);
    return !path || *file;
}

static bool prepare_run(run_session *self, spk_error *err)
{
    self->image = spk_image_read(argument_text(self->args, "IMAGE"), err);
    self->run = self->image && choose_steps(self, err)
                    ? spk_run_create(self->image, call_job(self->args), err)
                    : NULL;
    if (!self->run || !choose_recording(self, err) || !for_each_argument(self, "poisson", add_poisson, err) ||
        !for_each_argument(self, "input", inject_file, err) ||
        !open_option_file(self, "output", &self->spike_file, err) ||
        !open_option_file(self, "state", &self->state_file, err) ||
        !open_option_file(self, "plot", &self->plot_file, err))
        return false;
    spk_run_set_seed(self->run, chosen_seed(self));
    spk_run_set_wrapping(self->run, argument_given(self->args, "wrap"));
    if (self->plot_file)
        self->raster = spk_raster_create(self->image, self->steps, err);
    return !self->plot_file || self->raster;
}

/* Commits a file that is whole. After a failed write it gives the cause, such as a full disk. */
static bool close_output(spk_file **file, bool written, spk_error *err)
{
    spk_file *own = *file;
    *file = NULL;
    return !own || spk_file_finish(own, written, err);
}

static bool write_chunk(run_session *self, spk_error *err)
{
    bool header = self->chunk_start == 0;
    size_t spike_count, sample_count;
    const spk_spike *spikes = spk_run_spikes(self->run, &spike_count);
    const spk_sample *samples = spk_run_samples(self->run, &sample_count);
    if (self->spike_file &&
        !spk_spikes_write(self->image, spikes, spike_count, header, spk_file_sink(self->spike_file), err))
        return close_output(&self->spike_file, false, err);
    if (self->state_file &&
        !spk_samples_write(self->image, samples, sample_count, header, spk_file_sink(self->state_file), err))
        return close_output(&self->state_file, false, err);
    return !self->raster || spk_raster_add(self->raster, spikes, spike_count, err);
}

static bool show_whole_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)total;
    const run_session *self = context;
    const spk_job *job = call_job(self->args);
    return job->progress(job->context, stage, self->chunk_start + done, self->steps);
}

static bool run_in_chunks(run_session *self, spk_error *err)
{
    uint64_t per_step = 1 + (uint64_t)self->drawn_rows + argument_count(self->args, "probe");
    for (uint32_t p = 0; p < spk_image_summary(self->image)->populations; p++)
        per_step += spk_image_population(self->image, p)->size;
    uint32_t chunk = (uint32_t)(CHUNK_SPIKES / per_step + 1);
    spk_job job = {
        .threads = call_job(self->args)->threads, .progress = show_whole_progress, .context = self};
    do {
        uint32_t left = self->steps - self->chunk_start;
        double start = clock_seconds();
        bool advanced = spk_run_advance(self->run, left < chunk ? left : chunk, &job, err);
        self->run_seconds += clock_seconds() - start;
        if (!advanced || !write_chunk(self, err))
            return false;
        spk_run_clear_recording(self->run);
        self->chunk_start = spk_run_steps(self->run);
    } while (self->chunk_start < self->steps);
    return true;
}

static bool finish(run_session *self, spk_error *err)
{
    if (self->raster && !spk_raster_write(self->raster, spk_file_sink(self->plot_file), err))
        return close_output(&self->plot_file, false, err);
    if (!close_output(&self->spike_file, true, err) || !close_output(&self->state_file, true, err) ||
        !close_output(&self->plot_file, true, err))
        return false;
    if (argument_given(self->args, "time"))
        fprintf(stderr, "the steps took %.6f s\n", self->run_seconds);
    return spk_run_show(self->run, show_style(self->args), summary_sink(self->args), call_job(self->args),
                        err);
}

static bool run_run(const call *args, spk_error *err)
{
    if (argument_given(args, "probe") != argument_given(args, "state"))
        wrong_call(args, "--probe and --state go together: the first names neurons, the second their file");
    if (argument_given(args, "record") && !argument_given(args, "output") && !argument_given(args, "plot"))
        wrong_call(args, "--record needs --output or --plot");
    if (argument_given(args, "steps") && argument_given(args, "duration"))
        wrong_call(args, "--steps and --duration say the same: give one");
    run_session self = {.args = args};
    bool done = prepare_run(&self, err) && run_in_chunks(&self, err) && finish(&self, err);
    spk_file_discard(self.spike_file);
    spk_file_discard(self.state_file);
    spk_file_discard(self.plot_file);
    spk_raster_free(self.raster);
    spk_run_free(self.run);
    spk_image_free(self.image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "steps", .kind = INTEGER, .value = "N", .max = UINT32_MAX, .help = "run steps 0 to N - 1"},
    {.name = "duration", .kind = REAL, .value = "MS",
     .help = "in place of --steps, for a network with a dt: run so many ms (default: 1000)"},
    {.name = "input", .letter = 'i', .kind = INPUT_FILE, .value = "SPIKES.csv", .repeats = true,
     .help = "spikes to inject, as rows of step,population,neuron"},
    {.name = "poisson", .kind = TEXT, .value = "[POPULATION=]RATE", .repeats = true,
     .help = "inject random spikes, RATE per neuron and step (default: into the host's populations, "
             "or else the first)"},
    {.name = "seed", .kind = INTEGER, .value = "N", .max = UINT64_MAX,
     .help = "for the image's Poisson sources and for --poisson (default: the network's, or 0)"},
    {.name = "output", .letter = 'o', .kind = OUTPUT_FILE, .value = "SPIKES.csv",
     .help = "where the spikes go, injected ones included"},
    {.name = "plot", .kind = OUTPUT_FILE, .value = "RASTER.svg", .help = "draw the spikes"},
    {.name = "record", .kind = TEXT, .value = "POPULATION", .repeats = true,
     .help = "write and draw only this population's spikes (default: all)"},
    {.name = "probe", .kind = TEXT, .value = "POPULATION:NEURON", .repeats = true,
     .help = "record this neuron's current and voltage in every step"},
    {.name = "state", .kind = OUTPUT_FILE, .value = "STATE.csv", .help = "where the probes' values go"},
    WRAP_PARAMETER,
    {.name = "time", .kind = FLAG, .help = "print how long the steps took, without loading and writing"},
    THREADS_PARAMETER,
    BRIEF_PARAMETER,
    JSON_PARAMETER,
    {0},
};
/* clang-format on */

const command run_command = {
    .name = "run",
    .summary = "execute an image, and record its spikes",
    .description =
        "Executes an image by the chip's neuron equations, bit for bit, from its tables and packed "
        "lists alone. Prints the spikes, messages, hops and synaptic operations that it counted, "
        "and the energy and time that they are estimated to take on a chip.",
    .example = "synpack run net.spk --steps 100 --input in.csv -o out.csv\n"
               "synpack run net.spk --steps 1000 --poisson 0.05 --record out --plot raster.svg\n"
               "synpack run brunel.spk --duration 500 --probe e:0 --state voltage.csv",
    .parameters = parameters,
    .run = run_run,
};
