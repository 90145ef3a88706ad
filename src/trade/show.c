/* A trade as a table and as JSON. */
#include "trade/show.h"

#include <math.h>

#include "base/error.h"
#include "inspect/show.h"

static bool is_sound(const spk_traffic *step)
{
    return (unsigned)step->rates <= SPK_RATES_OF_CALLER && (unsigned)step->bottleneck <= SPK_LINK &&
           step->step_ns > 0 && step->energy_pj >= 0 && isfinite(step->step_ns + step->energy_pj);
}

bool check_trade(const spk_trade *trade, spk_error *err)
{
    bool sound = trade->count > 0 && trade->count <= SPK_MAX_TRADE_POINTS;
    for (uint32_t i = 0; sound && i < trade->count; i++)
        sound = is_sound(&trade->points[i].per_step);
    return sound || fail_input(err, "the trade is not one that spk_network_trade made");
}

phrase trade_answer(const spk_trade *trade)
{
    const spk_trade_point *first = trade->points, *fastest = first;
    for (const spk_trade_point *point = first; point < first + trade->count; point++)
        fastest = point->per_step.step_ns < fastest->per_step.step_ns ? point : fastest;
    phrase answer = phrase_of("A step takes an estimated %s on %s", duration(first->per_step.step_ns).text,
                              counted(first->cores, "core").text);
    if (fastest != first)
        phrase_add(&answer, " and %s on %s", duration(fastest->per_step.step_ns).text,
                   grouped(fastest->cores).text);
    phrase_add(&answer, ", %s.", rate_words(first->per_step.rates));
    return answer;
}

/* Padded by characters, of which µ takes two bytes. */
static void write_padded(writer *out, phrase cell)
{
    enum { CELL_WIDTH = 10 };
    int width = CELL_WIDTH;
    for (const char *byte = cell.text; *byte; byte++)
        width += (*byte & 0xc0) == 0x80;
    write_format(out, " %*s", width, cell.text);
}

static void write_points(writer *out, const spk_trade *trade)
{
    write_text(out, "\n     budget      cores      chips       step   speed-up     energy   set by\n");
    for (const spk_trade_point *point = trade->points; point < trade->points + trade->count; point++) {
        write_padded(out, point->budget ? grouped(point->budget) : phrase_of("none"));
        write_padded(out, grouped(point->cores));
        write_padded(out, grouped(point->chips));
        write_padded(out, duration(point->per_step.step_ns));
        write_padded(out, amount(trade->points[0].per_step.step_ns / point->per_step.step_ns));
        write_padded(out, energy(point->per_step.energy_pj));
        write_format(out, "   %s\n", bottleneck_key(point->per_step.bottleneck));
    }
}

static json_t *trade_json(const spk_trade *trade)
{
    json_t *points = json_array();
    for (const spk_trade_point *point = trade->points; point < trade->points + trade->count; point++)
        points = json_append(points,
                             json_pack("{so sI sI sf sf ss}", "budget",
                                       point->budget ? json_integer(point->budget) : json_null(), "cores",
                                       (json_int_t)point->cores, "chips", (json_int_t)point->chips, "step_ns",
                                       point->per_step.step_ns, "energy_pj", point->per_step.energy_pj,
                                       "bottleneck", bottleneck_key(point->per_step.bottleneck)));
    return json_pack("{ss so}", "answer", trade_answer(trade).text, "points", points);
}

bool spk_trade_show(const spk_trade *trade, unsigned style, spk_sink sink, spk_error *err)
{
    if (!check_trade(trade, err))
        return false;
    writer out;
    writer_start(&out, sink);
    if (style & SPK_SHOW_JSON) {
        write_json_value(&out, trade_json(trade));
        write_text(&out, "\n");
    } else {
        write_line(&out, trade_answer(trade));
        if (!(style & SPK_SHOW_BRIEF))
            write_points(&out, trade);
    }
    return writer_finish(&out, err);
}
