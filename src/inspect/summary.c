/* Does it fit, why on so many cores, and how fast? Answered from the image's directory. */
#include "base/numbers.h"
#include "base/pool.h"
#include "chip/board.h"
#include "chip/chip.h"
#include "inspect/show.h"

/* Spare cores are suggested only if even work on them would be this many times faster: mappings rarely reach
 * even work. */
static const double MUCH_FASTER = 2;

static double bits_per_synapse(const spk_summary *summary)
{
    return summary->synapses ? 64.0 * (double)summary->used[SPK_WORDS] / (double)summary->synapses : 0;
}

typedef struct cores_taken {
    uint32_t cores; /* that hold some of the population */
    double share;   /* the same, with each core divided among its neurons */
} cores_taken;

/* By population. */
static cores_taken *count_cores(const spk_image *image, pool *memory)
{
    const spk_summary *summary = spk_image_summary(image);
    cores_taken *taken = POOL_NEW(memory, cores_taken, summary->populations);
    for (uint32_t i = 0; taken && i < summary->cores; i++) {
        const spk_core_info *info = spk_image_core_info(image, i);
        for (uint32_t span = 0; span < info->span_count; span++) {
            cores_taken *own = &taken[info->spans[span].population];
            own->cores++;
            own->share += (double)info->spans[span].count / info->neuron_count;
        }
    }
    return taken;
}

static phrase fit_answer(const spk_summary *summary)
{
    return phrase_of("%s fits on %s of %s.", *summary->name ? name_label(summary->name).text : "The network",
                     counted(summary->cores, "core").text, counted(summary->chips, "chip").text);
}

static phrase why_answer(const spk_image *image, const cores_taken *taken)
{
    const spk_summary *summary = spk_image_summary(image);
    phrase why = phrase_of("The lower bound is %s, set by %s", counted(summary->lower_bound, "core").text,
                           spk_resource_name(summary->bound_resource));
    if (summary->binding != SPK_COMPARTMENTS)
        phrase_add(&why, "; this mapping is limited by %s; %s",
                   cause_label(summary->binding, summary->binding_from, summary->binding_to).text,
                   resource_remedy(summary->binding));
    else if (summary->cores > summary->lower_bound && summary->budgeted)
        phrase_add(&why, "; the budget's other cores shorten the step");
    else if (summary->cores > summary->lower_bound)
        phrase_add(&why, "; the other cores' worth lies in gaps that no box or neuron fills");
    uint32_t widest = 0;
    for (uint32_t i = 1; i < summary->populations; i++)
        widest = taken[i].share > taken[widest].share ? i : widest;
    if (summary->cores > 1 && summary->populations > 1)
        phrase_add(&why, ". Population %s takes the most, %s core%s", population_label(image, widest).text,
                   amount(taken[widest].share).text, taken[widest].share == 1 ? "" : "s");
    phrase_add(&why, ".");
    return why;
}

/* Empty unless a budget was not given, and would gain much. */
static phrase spare_answer(const spk_summary *summary)
{
    const uint32_t board = board_live_cores(summary->chip, summary->chips);
    if (!summary->per_step || summary->budgeted || summary->cores == board)
        return (phrase){""};
    double even_ns = spk_traffic_even_ns(summary->per_step, board);
    if (summary->per_step->step_ns < MUCH_FASTER * even_ns)
        return (phrase){""};
    return phrase_of("With --chips %u, the %s could make it much faster: even work on all %s would take %s.",
                     summary->chips, counted(board - summary->cores, "spare core").text, grouped(board).text,
                     duration(even_ns).text);
}

static void write_step(writer *out, const spk_image *image)
{
    const spk_summary *summary = spk_image_summary(image);
    if (!summary->per_step)
        return;
    write_line(out, phrase_of("%s %s", traffic_answer(summary->per_step).text,
                              bottleneck_answer(image, summary->per_step).text));
    phrase spare = spare_answer(summary);
    if (*spare.text)
        write_line(out, spare);
}

static void write_figures(writer *out, const spk_summary *summary)
{
    write_format(out, "\n  %s, %s", counted(summary->neurons, "neuron").text,
                 counted(summary->synapses, "synapse").text);
    if (summary->synapses)
        write_format(out, ", %s bits per synapse", amount(bits_per_synapse(summary)).text);
    write_format(out, "\n  %s when every neuron fires once", counted(summary->messages, "message").text);
    if (summary->chips > 1)
        write_format(out, ", %s of them between chips",
                     percent((double)summary->off_chip_messages, (double)summary->messages).text);
    write_text(out, "\n\n");
    write_resources(out, summary->used, summary->available);
}

void write_summary(writer *out, const spk_image *image, unsigned style)
{
    pool memory = {0};
    const cores_taken *taken = count_cores(image, &memory);
    if (!taken) {
        out->status = SPK_NO_MEMORY;
        return;
    }
    write_line(out, fit_answer(spk_image_summary(image)));
    write_line(out, why_answer(image, taken));
    write_step(out, image);
    if (!(style & SPK_SHOW_BRIEF))
        write_figures(out, spk_image_summary(image));
    pool_free(&memory);
}

static json_t *populations_json(const spk_image *image, const cores_taken *taken)
{
    json_t *populations = json_array();
    for (uint32_t i = 0; i < spk_image_summary(image)->populations; i++) {
        const spk_population_info *info = spk_image_population(image, i);
        json_t *shape = json_array();
        for (uint32_t axis = 0; axis < info->rank; axis++)
            shape = json_append(shape, json_integer(info->shape[axis]));
        populations = json_append(populations, json_pack("{ss sI so sb sI}", "name", info->name, "size",
                                                         (json_int_t)info->size, "shape", shape, "host",
                                                         info->host, "cores", (json_int_t)taken[i].cores));
    }
    return populations;
}

json_t *summary_json(const spk_image *image)
{
    const spk_summary *summary = spk_image_summary(image);
    pool memory = {0};
    const cores_taken *taken = count_cores(image, &memory);
    if (!taken)
        return NULL;
    json_t *object = json_pack("{ss ss ss}", "answer", fit_answer(summary).text, "why",
                               why_answer(image, taken).text, "name", summary->name);
    object = json_put(object, "cores", json_integer(summary->cores));
    object = json_put(object, "chips", json_integer(summary->chips));
    object = json_put(object, "lower_bound", json_integer(summary->lower_bound));
    object = json_put(object, "bound_resource", json_string(spk_resource_name(summary->bound_resource)));
    object = json_put(object, "binding", json_string(spk_resource_name(summary->binding)));
    object = json_put(object, "binding_from", json_pack("s?", summary->binding_from));
    object = json_put(object, "binding_to", json_pack("s?", summary->binding_to));
    object = json_put(object, "neurons", json_integer((json_int_t)summary->neurons));
    object = json_put(object, "synapses", json_integer((json_int_t)summary->synapses));
    object = json_put(object, "bits_per_synapse", json_real(bits_per_synapse(summary)));
    object = json_put(object, "messages", json_integer((json_int_t)summary->messages));
    object = json_put(object, "off_chip_messages", json_integer((json_int_t)summary->off_chip_messages));
    object = json_put(object, "per_step",
                      summary->per_step ? traffic_json(image, summary->per_step) : json_null());
    phrase spare = spare_answer(summary);
    object = json_put(object, "faster", *spare.text ? json_string(spare.text) : json_null());
    object = json_put(object, "resources", resources_json(summary->used, summary->available));
    object = json_put(object, "populations", populations_json(image, taken));
    pool_free(&memory);
    return object;
}

bool spk_image_show_summary(const spk_image *image, unsigned style, spk_sink sink, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    if (style & SPK_SHOW_JSON) {
        write_json_value(&out, summary_json(image));
        write_text(&out, "\n");
    } else {
        write_summary(&out, image, style);
    }
    return writer_finish(&out, err);
}
