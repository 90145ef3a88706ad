/* An evaluation in words, as JSON, and as a table of predictions. */
#include <math.h>

#include <synpack/eval.h>

#include "inspect/show.h"

enum { OUTPUT_DIGITS = 7 };

/* In integers, since printf's decimal point depends on the locale. */
static phrase points(double share)
{
    long hundredths = lround(share * 10000);
    return phrase_of("%ld.%02ld%%", hundredths / 100, hundredths % 100);
}

static phrase answer(const spk_evaluation *e)
{
    phrase work = phrase_of("%s of %s", counted(e->samples, "sample").text, counted(e->steps, "step").text);
    if (!e->labels)
        return phrase_of("Ran %s. The data has no labels y, so there is no accuracy.", work.text);
    phrase line = phrase_of("Accuracy %s on the chip", points(e->chip.accuracy).text);
    if (e->unrounded.outputs)
        phrase_add(&line, " and %s unrounded", points(e->unrounded.accuracy).text);
    phrase_add(&line, ", over %s.", work.text);
    return line;
}

static void write_details(writer *out, const spk_evaluation *e)
{
    write_line(out, phrase_of("The answer comes from \"%s\", %s after the input, on %s.%s",
                              name_label(e->output).text, counted(e->latency, "step").text,
                              counted(e->cores, "core").text,
                              e->real_input ? " The host computes the first layer." : ""));
    write_line(out, phrase_of("Per sample: %s spikes and %s synaptic operations, for an estimated %s and %s.",
                              amount(e->spikes).text, amount(e->synaptic_operations).text,
                              duration(e->time_ns).text, energy(e->energy_pj).text));
    if (e->unrounded.outputs)
        write_line(out, phrase_of("The chip and the unrounded network agree on %s of the samples.",
                                  points(e->agreement).text));
    if (e->worst_layer)
        write_line(out, phrase_of("They part most at \"%s\".", name_label(e->worst_layer->name).text));
    write_format(out, "\n  %13s %13s %9s   layer\n", "neurons", "spikes", "deviation");
    for (const spk_eval_layer *layer = e->layers; layer < e->layers + e->layer_count; layer++)
        write_format(out, "  %13s %13s %9s   %s\n", grouped(layer->size).text, amount(layer->spikes).text,
                     isnan(layer->deviation) ? "" : points(layer->deviation).text,
                     name_label(layer->name).text);
}

static json_t *json_put_finite(json_t *object, const char *key, double value)
{
    return isfinite(value) ? json_put(object, key, json_real(value)) : object;
}

static json_t *totals_json(const spk_evaluation *e)
{
    json_t *layers = json_array();
    for (const spk_eval_layer *layer = e->layers; layer < e->layers + e->layer_count; layer++)
        layers =
            json_append(layers, json_put_finite(json_pack("{ss sI sf}", "name", layer->name, "size",
                                                          (json_int_t)layer->size, "spikes", layer->spikes),
                                                "deviation", layer->deviation));
    json_t *object =
        json_pack("{ss sI sI sI sI ss sb sb sI s{sf sf sf sf} so ss*}", "answer", answer(e).text, "samples",
                  (json_int_t)e->samples, "steps", (json_int_t)e->steps, "latency", (json_int_t)e->latency,
                  "cores", (json_int_t)e->cores, "output", e->output, "real_input", e->real_input, "bursts",
                  e->bursts, "wraps", (json_int_t)e->wraps, "per_sample", "spikes", e->spikes,
                  "synaptic_operations", e->synaptic_operations, "energy_pj", e->energy_pj, "time_ns",
                  e->time_ns, "layers", layers, "worst_layer", e->worst_layer ? e->worst_layer->name : NULL);
    object = json_put_finite(object, "accuracy", e->chip.accuracy);
    return json_put_finite(json_put_finite(object, "unrounded_accuracy", e->unrounded.accuracy), "agreement",
                           e->agreement);
}

static void write_number(writer *out, double value)
{
    if (value == rint(value) && fabs(value) < 0x1p53)
        write_integer(out, (int64_t)value);
    else
        write_json(out, isfinite(value) ? json_real(value) : json_null(), JSON_REAL_PRECISION(OUTPUT_DIGITS));
}

static void write_answers(writer *out, const spk_evaluation *e, const spk_answers *answers,
                          const char *prefix)
{
    write_format(out, ", \"%spredictions\": [", prefix);
    for (size_t i = 0; i < e->samples; i++) {
        write_text(out, i ? ", " : "");
        write_integer(out, answers->predictions[i]);
    }
    write_format(out, "], \"%soutputs\": [", prefix);
    for (size_t i = 0; i < e->samples * e->output_count; i++) {
        write_text(out, i % e->output_count ? ", " : i ? "], [" : "[");
        write_number(out, answers->outputs[i]);
    }
    write_text(out, "]]");
}

bool spk_evaluation_show(const spk_evaluation *evaluation, unsigned style, spk_sink sink, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    bool brief = style & SPK_SHOW_BRIEF;
    if (style & SPK_SHOW_JSON) {
        write_text(&out, "{");
        write_json_members(&out, totals_json(evaluation));
        if (!brief)
            write_answers(&out, evaluation, &evaluation->chip, "");
        if (!brief && evaluation->unrounded.outputs)
            write_answers(&out, evaluation, &evaluation->unrounded, "unrounded_");
        write_text(&out, "}\n");
        return writer_finish(&out, err);
    }
    write_line(&out, answer(evaluation));
    if (evaluation->wraps)
        write_line(&out, phrase_of("Something overflowed %s.", counted(evaluation->wraps, "time").text));
    if (evaluation->bursts)
        write_line(
            &out,
            phrase_of("Unrounded neurons sent several spikes in a step, as their framework's do by "
                      "default, and the chip's cannot. If they were trained not to, give --single-spikes."));
    if (!brief)
        write_details(&out, evaluation);
    return writer_finish(&out, err);
}

static void write_class_cell(writer *out, const uint32_t *column, size_t row)
{
    if (!column)
        return;
    write_text(out, ",");
    write_integer(out, column[row]);
}

bool spk_evaluation_write_predictions(const spk_evaluation *evaluation, spk_sink sink, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    write_format(&out, "sample,prediction%s%s\n", evaluation->unrounded.predictions ? ",unrounded" : "",
                 evaluation->labels ? ",label" : "");
    for (size_t i = 0; i < evaluation->samples; i++) {
        write_integer(&out, (int64_t)i);
        write_class_cell(&out, evaluation->chip.predictions, i);
        write_class_cell(&out, evaluation->unrounded.predictions, i);
        write_class_cell(&out, evaluation->labels, i);
        write_text(&out, "\n");
    }
    return writer_finish(&out, err);
}
