/* A traffic estimate in words and as JSON. */
#include "base/error.h"
#include "base/numbers.h"
#include "inspect/show.h"

/* A step is called bursty if it takes this many times as long as at steady rates. Less would not show in
 * three digits. */
static const double BURSTY = 1.01;

static const struct {
    const char *key, *words;
} rate_sources[] = {
    [SPK_RATES_ALL_ONE] = {"all_one", "if every neuron fires in every step"},
    [SPK_RATES_OF_IMAGE] = {"image", "at the rates that the network was mapped with"},
    [SPK_RATES_OF_CALLER] = {"measured", "at the measured rates"},
};

static const char *const bottleneck_keys[] = {
    [SPK_SENDING] = "sending", [SPK_RECEIVING] = "receiving", [SPK_LINK] = "link"};

const char *bottleneck_key(spk_bottleneck bottleneck)
{
    return bottleneck_keys[bottleneck];
}

const char *rate_words(spk_rate_source rates)
{
    return rate_sources[rates].words;
}

static phrase link_label(const spk_link *link)
{
    return phrase_of("chip %u, tile (%u, %u) to (%u, %u)", link->chip, link->from_x, link->from_y, link->to_x,
                     link->to_y);
}

phrase bottleneck_answer(const spk_image *image, const spk_traffic *traffic)
{
    if (!(traffic->core_ns > 0))
        return phrase_of("Only the barrier takes time.");
    uint32_t cores = spk_image_summary(image)->cores;
    double even_ns = spk_traffic_even_ns(traffic, cores);
    phrase answer =
        traffic->bottleneck == SPK_LINK
            ? phrase_of("The time is set by the link on %s", link_label(&traffic->busiest_link).text)
            : phrase_of("The time is set by what core %s %s", core_label(image, traffic->busiest_core).text,
                        traffic->bottleneck == SPK_SENDING ? "updates and sends" : "receives");
    if (cores > 1)
        phrase_add(&answer, ", and is %s times the %s of even work on %s",
                   amount(traffic->step_ns / even_ns).text, duration(even_ns).text,
                   counted(cores, "core").text);
    phrase_add(&answer, ".");
    return answer;
}

phrase traffic_answer(const spk_traffic *traffic)
{
    return phrase_of("A step takes an estimated %s and %s, %s.", energy(traffic->energy_pj).text,
                     duration(traffic->step_ns).text, rate_sources[traffic->rates].words);
}

static void write_row(writer *out, const char *label, phrase value, phrase remark)
{
    write_format(out, "  %-22s %13s%s%s\n", label, value.text, *remark.text ? "   " : "", remark.text);
}

static void write_traffic(writer *out, const spk_image *image, const spk_traffic *traffic)
{
    const phrase none = {""};
    write_line(out, bottleneck_answer(image, traffic));
    write_text(out, "\n  per step\n");
    write_row(out, "spikes", amount(traffic->spikes), none);
    write_row(out, "messages", amount(traffic->messages), energy(traffic->mesh_pj));
    write_row(out, "messages between chips", amount(traffic->off_chip_messages), none);
    write_row(out, "hops", amount(traffic->hops), none);
    write_row(out, "synaptic operations", amount(traffic->synaptic_operations), energy(traffic->synapse_pj));
    write_row(out, "neuron updates", grouped(spk_image_summary(image)->neurons), energy(traffic->neuron_pj));
    write_text(out, "\n");
    if (traffic->core_ns > 0)
        write_format(out, "  busiest core  %s: %s synaptic operations, %s\n",
                     core_label(image, traffic->busiest_core).text, amount(traffic->core_operations).text,
                     duration(traffic->core_ns).text);
    if (traffic->link_ns > 0)
        write_format(out, "  busiest link  %s: %s messages, %s\n", link_label(&traffic->busiest_link).text,
                     amount(traffic->link_messages).text, duration(traffic->link_ns).text);
    if (traffic->step_ns > BURSTY * traffic->steady_ns)
        write_format(out, "  bursts        a step would take %s if the spikes came evenly\n",
                     duration(traffic->steady_ns).text);
}

static json_t *busiest_core_json(const spk_image *image, const spk_traffic *traffic)
{
    if (!(traffic->core_ns > 0))
        return json_null();
    const spk_core_info *info = spk_image_core_info(image, traffic->busiest_core);
    return json_pack("{sI si sf sf}", "chip", (json_int_t)info->chip, "core", info->core,
                     "synaptic_operations", traffic->core_operations, "ns", traffic->core_ns);
}

static json_t *busiest_link_json(const spk_traffic *traffic)
{
    if (!(traffic->link_ns > 0))
        return json_null();
    const spk_link *link = &traffic->busiest_link;
    return json_pack("{sI s[ii] s[ii] sf sf}", "chip", (json_int_t)link->chip, "from", link->from_x,
                     link->from_y, "to", link->to_x, link->to_y, "messages", traffic->link_messages, "ns",
                     traffic->link_ns);
}

json_t *traffic_json(const spk_image *image, const spk_traffic *traffic)
{
    json_t *object = json_pack("{ss ss}", "answer", traffic_answer(traffic).text, "rates",
                               rate_sources[traffic->rates].key);
    object = json_put(object, "spikes", json_real(traffic->spikes));
    object = json_put(object, "messages", json_real(traffic->messages));
    object = json_put(object, "off_chip_messages", json_real(traffic->off_chip_messages));
    object = json_put(object, "hops", json_real(traffic->hops));
    object = json_put(object, "synaptic_operations", json_real(traffic->synaptic_operations));
    object = json_put(object, "busiest_core", busiest_core_json(image, traffic));
    object = json_put(object, "busiest_link", busiest_link_json(traffic));
    object = json_put(object, "synapse_pj", json_real(traffic->synapse_pj));
    object = json_put(object, "neuron_pj", json_real(traffic->neuron_pj));
    object = json_put(object, "mesh_pj", json_real(traffic->mesh_pj));
    object = json_put(object, "energy_pj", json_real(traffic->energy_pj));
    object = json_put(object, "step_ns", json_real(traffic->step_ns));
    object = json_put(object, "steady_ns", json_real(traffic->steady_ns));
    object =
        json_put(object, "even_ns", json_real(spk_traffic_even_ns(traffic, spk_image_summary(image)->cores)));
    object = json_put(object, "bottleneck", json_string(bottleneck_key(traffic->bottleneck)));
    return json_put(object, "why", json_string(bottleneck_answer(image, traffic).text));
}

bool spk_image_show_traffic(const spk_image *image, const spk_traffic *traffic, unsigned style, spk_sink sink,
                            spk_error *err)
{
    if ((unsigned)traffic->rates >= COUNT_OF(rate_sources) ||
        (unsigned)traffic->bottleneck >= COUNT_OF(bottleneck_keys) ||
        (traffic->core_ns > 0 && traffic->busiest_core >= spk_image_summary(image)->cores))
        return fail_input(err, "the traffic estimate is not one of this image");
    writer out;
    writer_start(&out, sink);
    if (style & SPK_SHOW_JSON) {
        write_json_value(&out, traffic_json(image, traffic));
        write_text(&out, "\n");
    } else {
        write_line(&out, traffic_answer(traffic));
        if (!(style & SPK_SHOW_BRIEF))
            write_traffic(&out, image, traffic);
    }
    return writer_finish(&out, err);
}
