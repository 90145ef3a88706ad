/* The way of one neuron's spike. */
#include "chip/board.h"
#include "chip/decode.h"
#include "chip/names.h"
#include "inspect/home.h"

typedef struct traced_message {
    uint32_t number; /* of the output axon */
    const spk_output_axon *axon;
    const spk_input_axon *far_end;
    shown_list list;
} traced_message;

static bool follow_axon(const neuron_home *home, uint32_t number, core_contents *target, traced_message *sent,
                        spk_error *err)
{
    const spk_output_axon *axon = &home->contents.core->output_axons[number];
    uint32_t index;
    if (!spk_image_find_core(home->image, axon->chip, axon->core, &index, err) ||
        !contents_load(target, home->image, index, err))
        return false;
    const spk_input_axon *far_end = &target->core->input_axons[axon->axon];
    shown_list list = {list_word(far_end, home->neuron->atom), far_end->length, far_end->base};
    *sent = (traced_message){number, axon, far_end, list};
    return true;
}

static bool write_message(writer *out, const neuron_home *home, core_contents *target,
                          const traced_message *sent, spk_error *err)
{
    const spk_core *from = home->contents.core;
    const spk_output_axon *axon = sent->axon;
    write_format(out, "\noutput axon %u (%s, atom %u) -> core %u:%u", sent->number,
                 axon_type_name(axon->type), home->neuron->atom, axon->chip, axon->core);
    if (!from->host)
        write_format(
            out, ", %s",
            from->chip != axon->chip ? "on another chip"
            : from->core == axon->core
                ? "its own"
                : counted(mesh_hops(spk_image_summary(home->image)->chip, from->core, axon->core), "hop")
                      .text);
    write_format(out, "\n  input axon %u (ptr %u, length %u, base %u) -> list at word %u\n", axon->axon,
                 sent->far_end->ptr, sent->far_end->length, sent->far_end->base, sent->list.word);
    write_list_heading(out);
    return write_list(out, home->image, target, sent->list, err);
}

static bool write_message_json(writer *out, const neuron_home *home, core_contents *target,
                               const traced_message *sent, spk_error *err)
{
    const spk_output_axon *axon = sent->axon;
    write_format(
        out,
        "%s\n{\"output_axon\": %u, \"type\": \"%s\", \"chip\": %u, \"core\": %u, \"input_axon\": %u, "
        "\"ptr\": %u, \"length\": %u, \"base\": %u, \"word\": %u, \"entries\": ",
        sent->number == home->neuron->first_axon ? "" : ",", sent->number, axon_type_name(axon->type),
        axon->chip, axon->core, axon->axon, sent->far_end->ptr, sent->far_end->length, sent->far_end->base,
        sent->list.word);
    if (!write_list_json(out, home->image, target, sent->list, true, err))
        return false;
    write_text(out, "}");
    return true;
}

static bool write_messages(writer *out, const neuron_home *home, bool json, spk_error *err)
{
    core_contents target = {0};
    traced_message sent;
    bool done = true;
    write_text(out, json ? ", \"messages\": [" : "");
    for (uint32_t i = 0; done && i < home->neuron->axon_count && out->status == SPK_OK; i++)
        done = follow_axon(home, home->neuron->first_axon + i, &target, &sent, err) &&
               (json ? write_message_json : write_message)(out, home, &target, &sent, err);
    write_text(out, json ? "]" : "");
    contents_free(&target);
    return done;
}

static bool write_targets(writer *out, const neuron_home *home, unsigned style, spk_error *err)
{
    bool json = style & SPK_SHOW_JSON;
    phrase answer = home_phrase(home);
    phrase_add(&answer, ", and its spike sends %s.", counted(home->neuron->axon_count, "message").text);
    if (json)
        write_home_members(out, home, answer);
    else
        write_line(out, answer);
    if (!(style & SPK_SHOW_BRIEF) && !write_messages(out, home, json, err))
        return false;
    write_text(out, json ? "}\n" : "");
    return true;
}

bool spk_image_show_targets(const spk_image *image, uint32_t population, uint32_t neuron, unsigned style,
                            spk_sink sink, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    neuron_home home;
    bool done = home_find(&home, image, population, neuron, err) && write_targets(&out, &home, style, err);
    contents_free(&home.contents);
    return done && writer_finish(&out, err);
}
