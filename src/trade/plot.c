/* A trade as SVG: a panel for time and one for energy, over the budgets. Those grow in even ratios, so they
 * stand at even distances. */
#include <math.h>

#include "base/numbers.h"
#include "base/writer.h"
#include "trade/show.h"

enum {
    LEFT = 80,
    RIGHT = 30,
    COLUMN = 64,
    MIN_WIDTH = 640,
    TITLE = 40,
    PANEL = 170,
    PANEL_GAP = 56,
    AXIS = 64
};

typedef struct trade_panel {
    const char *title, *colour;
    phrase (*label)(double value);
    double values[SPK_MAX_TRADE_POINTS];
} trade_panel;

static int plot_width(uint32_t points)
{
    return MAX(LEFT + RIGHT + (int)points * COLUMN, MIN_WIDTH);
}

static int point_x(uint32_t index, uint32_t points)
{
    return LEFT + (plot_width(points) - LEFT - RIGHT) * (int)(2 * index + 1) / (int)(2 * points);
}

/* 1, 2 or 5 times a power of ten, so that at most five of them reach the highest value. */
static double tick_step(double highest)
{
    double unit = pow(10, floor(log10(highest)) - 1);
    return highest <= 10 * unit   ? 2 * unit
           : highest <= 25 * unit ? 5 * unit
           : highest <= 50 * unit ? 10 * unit
                                  : 20 * unit;
}

static void write_label(writer *out, int x, int y, const char *anchor, const char *text)
{
    write_format(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text);
}

static void write_panel(writer *out, const trade_panel *shown, uint32_t points, int bottom)
{
    double highest = 1;
    for (uint32_t i = 0; i < points; i++)
        highest = MAX(highest, shown->values[i]);
    const double step = tick_step(highest);
    const int ticks = (int)ceil(highest / step);
    write_format(out, "<text x=\"16\" y=\"%d\" font-weight=\"bold\">%s</text>\n", bottom - PANEL - 24,
                 shown->title);
    for (int tick = 0; tick <= ticks; tick++) {
        int y = bottom - PANEL * tick / ticks;
        write_format(out, "<path d=\"M%d %dH%d\" stroke=\"#ddd\"/>\n", LEFT, y, plot_width(points) - RIGHT);
        write_label(out, LEFT - 8, y + 4, "end", tick ? shown->label(tick * step).text : "0");
    }
    for (uint32_t i = 0, last_y = 0; i < points; i++) {
        int x = point_x(i, points), y = bottom - (int)lround(PANEL * shown->values[i] / (ticks * step));
        if (i)
            write_format(out, "<path d=\"M%d %uL%d %d\" stroke=\"%s\" stroke-width=\"2\"/>\n",
                         point_x(i - 1, points), last_y, x, y, shown->colour);
        write_format(out, "<circle cx=\"%d\" cy=\"%d\" r=\"4\" fill=\"%s\"/>\n", x, y, shown->colour);
        write_label(out, x, y - 9, "middle", shown->label(shown->values[i]).text);
        last_y = (uint32_t)y;
    }
}

static void write_budgets(writer *out, const spk_trade *trade, int top)
{
    static const char *const rows[] = {"budget", "cores", "chips"};
    for (int row = 0; row < (int)COUNT_OF(rows); row++) {
        int y = top + 18 * (row + 1);
        write_label(out, LEFT - 8, y, "end", rows[row]);
        for (uint32_t i = 0; i < trade->count; i++) {
            const spk_trade_point *point = &trade->points[i];
            const uint32_t values[] = {point->budget, point->cores, point->chips};
            write_label(out, point_x(i, trade->count), y, "middle",
                        row || point->budget ? grouped(values[row]).text : "none");
        }
    }
}

bool spk_trade_write_plot(const spk_trade *trade, spk_sink sink, spk_error *err)
{
    if (!check_trade(trade, err))
        return false;
    trade_panel panels[] = {{"Time per step", "#1f66b0", duration, {0}},
                            {"Energy per step", "#b3541e", energy, {0}}};
    for (uint32_t i = 0; i < trade->count; i++) {
        panels[0].values[i] = trade->points[i].per_step.step_ns;
        panels[1].values[i] = trade->points[i].per_step.energy_pj;
    }
    const int width = plot_width(trade->count), bottom = TITLE + 2 * (PANEL_GAP + PANEL);
    writer out;
    writer_start(&out, sink);
    write_format(&out,
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
                 "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
                 "<title>Cores against the time and energy of a step</title>\n"
                 "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                 width, width, bottom + AXIS);
    write_label(&out, 16, 24, "start", trade_answer(trade).text);
    write_panel(&out, &panels[0], trade->count, bottom - PANEL_GAP - PANEL);
    write_panel(&out, &panels[1], trade->count, bottom);
    write_budgets(&out, trade, bottom);
    write_text(&out, "</svg>\n");
    return writer_finish(&out, err);
}
