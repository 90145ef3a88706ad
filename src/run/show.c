/* A run's totals in words and as JSON. */
#include <string.h>

#include "inspect/show.h"
#include "network/attribute.h"
#include "run/run.h"

static uint64_t population_spikes(const spk_run *run, uint32_t population)
{
    const roster_entry *entry = &run->chip.roster.populations[population];
    uint64_t spikes = 0;
    for (uint32_t n = 0; n < entry->size; n++)
        spikes += machine_spike_count(&run->chip, entry->first + n);
    return spikes;
}

static phrase run_answer(const spk_run *run, const spk_activity *activity)
{
    double step_ms = spk_image_summary(run->image)->step_ms;
    phrase length = counted(run->chip.step, "step");
    if (step_ms)
        length = phrase_of("%.12g ms in %s", run->chip.step * step_ms, length.text);
    phrase answer =
        phrase_of("Ran %s: %s, %s, %s and %s.", length.text, counted(activity->spikes, "spike").text,
                  counted(activity->messages, "message").text, counted(activity->hops, "hop").text,
                  counted(activity->synaptic_operations, "synaptic operation").text);
    if (activity->wraps)
        phrase_add(&answer, " A neuron's input or current wrapped %s.",
                   counted(activity->wraps, "time").text);
    return answer;
}

/* In Hz, or if steps have no length, in spikes per step. */
static double population_rate(const spk_run *run, uint32_t population)
{
    double step_ms = spk_image_summary(run->image)->step_ms,
           spikes = (double)population_spikes(run, population);
    double rate = spikes > 0 ? spikes / run->chip.roster.populations[population].size / run->chip.step : 0;
    return step_ms ? rate_in_hz(rate, step_ms) : rate;
}

static void write_populations(writer *out, const spk_run *run)
{
    const char *hz = spk_image_summary(run->image)->step_ms ? " Hz" : "";
    const int width = 9 + (int)strlen(hz);
    write_format(out, "\n  %13s %13s %*s   population\n", "neurons", "spikes", width, "rate");
    for (uint32_t p = 0; p < run->chip.roster.count; p++)
        write_format(out, "  %13s %13s %9s%s   %s\n", grouped(run->chip.roster.populations[p].size).text,
                     grouped(population_spikes(run, p)).text, amount(population_rate(run, p)).text, hz,
                     population_label(run->image, p).text);
    write_text(out, "\n");
}

static json_t *run_json(const spk_run *run, const spk_activity *activity)
{
    const double step_ms = spk_image_summary(run->image)->step_ms;
    json_t *populations = json_array();
    for (uint32_t p = 0; p < run->chip.roster.count; p++) {
        const roster_entry *entry = &run->chip.roster.populations[p];
        json_t *own = json_pack("{ss sI sI}", "name", entry->name, "size", (json_int_t)entry->size, "spikes",
                                (json_int_t)population_spikes(run, p));
        populations = json_append(
            populations, step_ms ? json_put(own, "rate_hz", json_real(population_rate(run, p))) : own);
    }
    json_t *object = json_pack("{ss sI sI sI sI sI sI}", "answer", run_answer(run, activity).text, "steps",
                               (json_int_t)run->chip.step, "spikes", (json_int_t)activity->spikes, "messages",
                               (json_int_t)activity->messages, "off_chip_messages",
                               (json_int_t)activity->off_chip_messages, "hops", (json_int_t)activity->hops,
                               "synaptic_operations", (json_int_t)activity->synaptic_operations);
    if (step_ms)
        object = json_put(object, "duration_ms", json_real(run->chip.step * step_ms));
    object = json_put(object, "wraps", json_integer((json_int_t)activity->wraps));
    object = json_put(object, "populations", populations);
    return json_put(object, "per_step", traffic_json(run->image, &activity->per_step));
}

bool spk_run_show(const spk_run *run, unsigned style, spk_sink sink, const spk_job *job, spk_error *err)
{
    spk_activity activity;
    if (!spk_run_activity(run, job, &activity, err))
        return false;
    writer out;
    writer_start(&out, sink);
    if (style & SPK_SHOW_JSON) {
        write_json_value(&out, run_json(run, &activity));
        write_text(&out, "\n");
        return writer_finish(&out, err);
    }
    write_line(&out, run_answer(run, &activity));
    if (!(style & SPK_SHOW_BRIEF))
        write_populations(&out, run);
    return writer_finish(&out, err) &&
           spk_image_show_traffic(run->image, &activity.per_step, style, sink, err);
}
