/* A run's totals in words and as JSON. */
#include "inspect/show.h"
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
    phrase answer =
        phrase_of("Ran %s: %s, %s, %s and %s.", counted(run->chip.step, "step").text,
                  counted(activity->spikes, "spike").text, counted(activity->messages, "message").text,
                  counted(activity->hops, "hop").text,
                  counted(activity->synaptic_operations, "synaptic operation").text);
    if (activity->wraps)
        phrase_add(&answer, " A neuron's input or current wrapped %s.",
                   counted(activity->wraps, "time").text);
    return answer;
}

static void write_populations(writer *out, const spk_run *run)
{
    write_format(out, "\n  %13s %13s %9s   population\n", "neurons", "spikes", "rate");
    for (uint32_t p = 0; p < run->chip.roster.count; p++) {
        uint64_t size = run->chip.roster.populations[p].size, spikes = population_spikes(run, p);
        double rate = spikes ? (double)spikes / (double)(size * run->chip.step) : 0;
        write_format(out, "  %13s %13s %9s   %s\n", grouped(size).text, grouped(spikes).text,
                     amount(rate).text, population_label(run->image, p).text);
    }
    write_text(out, "\n");
}

static json_t *run_json(const spk_run *run, const spk_activity *activity)
{
    json_t *populations = json_array();
    for (uint32_t p = 0; p < run->chip.roster.count; p++) {
        const roster_entry *entry = &run->chip.roster.populations[p];
        populations = json_append(populations, json_pack("{ss sI sI}", "name", entry->name, "size",
                                                         (json_int_t)entry->size, "spikes",
                                                         (json_int_t)population_spikes(run, p)));
    }
    json_t *object = json_pack("{ss sI sI sI sI sI sI}", "answer", run_answer(run, activity).text, "steps",
                               (json_int_t)run->chip.step, "spikes", (json_int_t)activity->spikes, "messages",
                               (json_int_t)activity->messages, "off_chip_messages",
                               (json_int_t)activity->off_chip_messages, "hops", (json_int_t)activity->hops,
                               "synaptic_operations", (json_int_t)activity->synaptic_operations);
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
