/* The report: the page in tools/report, around the JSON that it draws. */
#include <float.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/write.h"
#include "inspect/show.h"
#include "inspect/tally_image.h"

/* Made from tools/report by the build. */
extern const char report_page_start[], report_page_end[];

/* Bounds the page's size where every core sends to every other. */
enum { PARTNERS = 24 };

/* What is kept of a core's contents. */
typedef struct holdings {
    VEC(population_share) shares;
    uint32_t lists, synapses;
} holdings;

typedef struct report_facts {
    const spk_image *image;
    traffic_tally load;
    holdings *held; /* by core */
} report_facts;

static bool find_holdings(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const report_facts *all = context;
    core_contents contents = {0};
    bool done =
        contents_load(&contents, all->image, (uint32_t)index, err) && contents_find_lists(&contents, err);
    holdings *held = &all->held[index];
    *held = (holdings){.lists = (uint32_t)contents.lists.count, .synapses = contents.synapses};
    for (size_t i = 0; done && i < contents.shares.count; i++)
        done = VEC_PUSH(&all->load.cores[index].memory, &held->shares, contents.shares.items[i]) ||
               fail_memory(err);
    contents_free(&contents);
    return done;
}

/* The cores that one core exchanges the most messages with, the heaviest first. */
typedef struct partners {
    uint32_t count; /* also of those that were not kept */
    struct {
        uint32_t core;
        float messages;
    } kept[PARTNERS + 1];
} partners;

static void add_partner(partners *all, uint32_t core, double messages)
{
    uint32_t place = MIN(all->count, (uint32_t)PARTNERS);
    float narrow = (float)MIN(messages, FLT_MAX);
    for (; place && all->kept[place - 1].messages < narrow; place--)
        all->kept[place] = all->kept[place - 1];
    all->kept[place].core = core;
    all->kept[place].messages = narrow;
    all->count++;
}

static json_t *partners_json(const partners *all)
{
    json_t *heaviest = json_array();
    for (uint32_t i = 0; i < MIN(all->count, (uint32_t)PARTNERS); i++)
        heaviest = json_append(
            heaviest, json_pack("[If]", (json_int_t)all->kept[i].core, (double)all->kept[i].messages));
    return json_pack("{sI so}", "count", (json_int_t)all->count, "heaviest", heaviest);
}

static json_t *integers_json(const uint32_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = json_append(array, json_integer(values[i]));
    return array;
}

static json_t *shares_json(const holdings *core)
{
    json_t *shares = json_array();
    for (size_t i = 0; i < core->shares.count; i++) {
        const population_share *share = &core->shares.items[i];
        shares = json_append(shares, json_pack("{sI sI so}", "population", (json_int_t)share->population,
                                               "neurons", (json_int_t)share->neurons, "bits",
                                               integers_json(share->bits, BIT_USES)));
    }
    return shares;
}

static json_t *core_json(const report_facts *all, uint32_t index, const partners *senders,
                         double host_messages)
{
    const spk_core_info *info = spk_image_core_info(all->image, index);
    const tallied_core *core = &all->load.cores[index];
    const holdings *held = &all->held[index];
    partners targets = {0};
    for (size_t i = 0; i < core->flows.count; i++)
        add_partner(&targets, core->flows.items[i].target, core->flows.items[i].messages);
    json_t *object = json_put_site(json_object(), all->image, index);
    object = json_put(object, "answer", json_string(core_answer(all->image, index).text));
    object = json_put(object, "used", integers_json(info->usage.used, SPK_RESOURCE_COUNT));
    object = json_put(object, "available", integers_json(info->usage.available, SPK_RESOURCE_COUNT));
    object = json_put(object, "shares", shares_json(held));
    object = json_put(object, "longest_delay", json_integer(longest_delay(info->delay_bits)));
    object = json_put(object, "lists", json_integer(held->lists));
    object = json_put(object, "synapses", json_integer(held->synapses));
    object = json_put(object, "messages_in", json_real(core->messages_in));
    object = json_put(object, "from_host", json_real(host_messages));
    object = json_put(object, "operations", json_real(core->operations));
    object = json_put(object, "ns", json_real(MAX(core->sending_ns, core->receiving_ns)));
    object = json_put(object, "sending_ns", json_real(core->sending_ns));
    object = json_put(object, "receiving_ns", json_real(core->receiving_ns));
    object = json_put(object, "senders", partners_json(senders));
    return json_put(object, "targets", partners_json(&targets));
}

static bool write_cores(writer *out, report_facts *all, spk_error *err)
{
    partners *senders = POOL_NEW(&all->load.memory, partners, all->load.core_count);
    double *host_messages = POOL_NEW(&all->load.memory, double, all->load.core_count);
    if (!senders || !host_messages)
        return fail_memory(err);
    for (uint32_t i = 0; i < all->load.block_count; i++) {
        for (size_t f = 0; f < all->load.cores[i].flows.count; f++) {
            const core_flow *flow = &all->load.cores[i].flows.items[f];
            if (i < all->load.core_count)
                add_partner(&senders[flow->target], i, flow->messages);
            else
                host_messages[flow->target] += flow->messages;
        }
    }
    for (uint32_t i = 0; i < all->load.core_count && out->status == SPK_OK; i++) {
        write_text(out, i ? ",\n" : "\n");
        write_json_value(out, core_json(all, i, &senders[i], host_messages[i]));
    }
    return true;
}

/* Each link that carries a message: [from x, from y, to x, to y, messages]. */
static json_t *links_json(const traffic_tally *load, uint32_t chip)
{
    const tile_links *links = load->links + (size_t)chip * chip_tiles(load->chip);
    json_t *array = json_array();
    for (uint32_t tile = 0; tile < chip_tiles(load->chip); tile++) {
        for (direction way = 0; way < DIRECTIONS; way++) {
            spk_link link = link_from(load->chip, chip, tile, way);
            if (links[tile].messages[way] > 0)
                array = json_append(array, json_pack("[iiiif]", link.from_x, link.from_y, link.to_x,
                                                     link.to_y, links[tile].messages[way]));
        }
    }
    return array;
}

static bool write_data(writer *out, report_facts *all, spk_error *err)
{
    json_t *uses = json_array();
    for (bit_use use = 0; use < BIT_USES; use++)
        uses = json_append(uses, json_string(bit_use_name(use)));
    write_text(out, "{");
    write_json_members(out, json_pack("{so so so}", "summary", summary_json(all->image), "traffic",
                                      traffic_json(all->image, &all->load.traffic), "bit_uses", uses));
    write_text(out, ",\n\"chip\": {");
    write_chip_keys(out, all->load.chip, ", ");
    write_text(out, "},\n\"links\": [");
    for (uint32_t chip = 0; chip < spk_image_summary(all->image)->chips; chip++) {
        write_text(out, chip ? ",\n" : "\n");
        write_json_value(out, links_json(&all->load, chip));
    }
    write_text(out, "],\n\"cores\": [");
    if (!write_cores(out, all, err))
        return false;
    write_text(out, "]}");
    return writer_finish(out, err);
}

/* JSON has "<" only in strings, where it may be escaped. Without one, no name can end the script element. */
static bool write_into_script(void *context, const void *bytes, size_t size)
{
    writer *page = context;
    const char *rest = bytes, *end = rest + size;
    for (const char *bracket; (bracket = memchr(rest, '<', (size_t)(end - rest))); rest = bracket + 1) {
        write_bytes(page, rest, (size_t)(bracket - rest));
        write_text(page, "\\u003c");
    }
    write_bytes(page, rest, (size_t)(end - rest));
    return page->status == SPK_OK;
}

static bool write_page(report_facts *all, spk_sink sink, spk_error *err)
{
    writer page, data;
    writer_start(&page, sink);
    writer_start(&data, (spk_sink){write_into_script, &page});
    write_text(&page, report_page_start);
    if (!write_data(&data, all, err))
        return false;
    write_text(&page, report_page_end);
    return writer_finish(&page, err);
}

bool spk_image_write_report(const spk_image *image, const double *const *rates, spk_sink sink,
                            const spk_job *job, spk_error *err)
{
    report_facts all = {.image = image};
    bool done =
        tally_image(&all.load, image, rates, job, err) &&
        ((all.held = POOL_NEW(&all.load.memory, holdings, all.load.core_count)) || fail_memory(err)) &&
        job_for_each(job, "reading synapses", all.load.core_count, find_holdings, &all, err) &&
        write_page(&all, sink, err);
    tally_free(&all.load);
    return done;
}
