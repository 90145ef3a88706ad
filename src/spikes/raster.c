/* A raster plot. Spikes are counted in a grid of about one cell per pixel, and cells are drawn by shade. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/writer.h"
#include "network/attribute.h"
#include "spikes/roster.h"

enum {
    /* In pixels. */
    PLOT_WIDTH = 900,
    LEFT_MARGIN = 70,
    RIGHT_MARGIN = 30,
    TITLE_HEIGHT = 34,
    LABEL_HEIGHT = 28,
    AXIS_HEIGHT = 48,
    MAX_PANEL_HEIGHT = 192,
    MIN_PANEL_HEIGHT = 24,
    PANELS_HEIGHT = 768, /* what all panels share, unless they are too many */
    MAX_ROW_HEIGHT = 12,

    SHADES = 5,
    MAX_TICKS = 10
};

static const char *const colours[] = {"#1f5fa8", "#c2491d", "#1d7d4f", "#7a4aa8", "#9a6a00", "#0f7c8c"};

typedef struct raster_panel {
    uint64_t spikes;
    uint32_t neurons_per_row, rows;
    uint32_t *cells; /* by row, then column; NULL until the population has a spike */
} raster_panel;

struct spk_raster {
    pool memory;
    const char *name;
    double step_ms;
    roster list;
    uint32_t steps, steps_per_column, columns;
    raster_panel *panels;
};

/* A panel as it is drawn: `merged` of its rows make one. */
typedef struct view {
    const raster_panel *grid;
    uint32_t columns, merged, rows, height;
} view;

static bool start_raster(spk_raster *raster, const spk_image *image, uint32_t steps, spk_error *err)
{
    raster->name = spk_image_summary(image)->name;
    raster->step_ms = spk_image_summary(image)->step_ms;
    raster->steps = steps;
    raster->steps_per_column = (uint32_t)divide_up(MAX(steps, 1), PLOT_WIDTH);
    raster->columns = (uint32_t)divide_up(steps, raster->steps_per_column);
    if (!roster_of_image(&raster->list, image, &raster->memory, err))
        return false;
    raster->panels = POOL_NEW(&raster->memory, raster_panel, raster->list.count);
    return raster->panels || fail_memory(err);
}

spk_raster *spk_raster_create(const spk_image *image, uint32_t steps, spk_error *err)
{
    spk_raster *raster = calloc(1, sizeof *raster);
    if (raster ? start_raster(raster, image, steps, err) : fail_memory(err))
        return raster;
    spk_raster_free(raster);
    return NULL;
}

void spk_raster_free(spk_raster *raster)
{
    if (raster)
        pool_free(&raster->memory);
    free(raster);
}

static bool open_panel(spk_raster *raster, uint32_t population)
{
    raster_panel *grid = &raster->panels[population];
    uint32_t size = raster->list.populations[population].size;
    grid->neurons_per_row = (uint32_t)divide_up(size, MAX_PANEL_HEIGHT);
    grid->rows = (uint32_t)divide_up(size, grid->neurons_per_row);
    grid->cells = POOL_NEW(&raster->memory, uint32_t, (size_t)grid->rows * raster->columns);
    return grid->cells;
}

bool spk_raster_add(spk_raster *raster, const spk_spike *spikes, size_t count, spk_error *err)
{
    if (!roster_check_spikes(&raster->list, spikes, count, raster->steps, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!raster->panels[spikes[i].population].cells && !open_panel(raster, spikes[i].population))
            return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        raster_panel *grid = &raster->panels[spikes[i].population];
        uint32_t row = spikes[i].neuron / grid->neurons_per_row;
        uint32_t *cell = &grid->cells[row * raster->columns + spikes[i].step / raster->steps_per_column];
        *cell += *cell < UINT32_MAX;
        grid->spikes++;
    }
    return true;
}

static view view_of(const spk_raster *raster, const raster_panel *grid, uint32_t room)
{
    uint32_t merged = (uint32_t)divide_up(grid->rows, room), rows = (uint32_t)divide_up(grid->rows, merged);
    uint32_t row_height = MIN(room / rows, MAX_ROW_HEIGHT);
    return (view){grid, raster->columns, merged, rows, MAX(rows * row_height, MIN_PANEL_HEIGHT)};
}

static uint64_t spikes_at(const view *shown, uint32_t row, uint32_t column)
{
    uint64_t sum = 0;
    for (uint32_t r = row * shown->merged; r < MIN((row + 1) * shown->merged, shown->grid->rows); r++)
        sum += shown->grid->cells[r * shown->columns + column];
    return sum;
}

/* One stroke for each run of cells with more than `above` spikes and at most `up_to`. */
static void draw_shade(writer *out, const view *shown, uint64_t above, uint64_t up_to)
{
    for (uint32_t row = 0; row < shown->rows; row++) {
        uint32_t pen = 0, length = 0;
        for (uint32_t column = 0; column <= shown->columns; column++) {
            uint64_t spikes = column < shown->columns ? spikes_at(shown, row, column) : 0;
            if (spikes > above && spikes <= up_to) {
                length++;
            } else if (length) {
                if (pen)
                    write_format(out, "m%u 0h%u", column - length - pen, length);
                else
                    write_format(out, "M%u %u.5h%u", column - length, row, length);
                pen = column;
                length = 0;
            }
        }
    }
}

static void draw_cells(writer *out, const view *shown)
{
    uint64_t most = 0;
    for (uint32_t row = 0; row < shown->rows; row++)
        for (uint32_t column = 0; column < shown->columns; column++)
            most = MAX(most, spikes_at(shown, row, column));
    for (uint32_t shade = 1; shade <= SHADES; shade++) {
        uint64_t above = most * (shade - 1) / SHADES, up_to = most * shade / SHADES;
        if (above == up_to)
            continue;
        write_format(out, "<path stroke-opacity=\"%u%%\" d=\"", 100 * (shade + 1) / (SHADES + 1));
        draw_shade(out, shown, above, up_to);
        write_text(out, "\"/>\n");
    }
}

static void draw_panel(writer *out, const spk_raster *raster, uint32_t population, const view *shown,
                       uint32_t top)
{
    const roster_entry *entry = &raster->list.populations[population];
    const char *colour = colours[population % COUNT_OF(colours)];
    uint32_t height = shown->height;
    write_format(
        out, "<g transform=\"translate(%d %u)\">\n<text y=\"-7\"><tspan font-weight=\"bold\" fill=\"%s\">",
        LEFT_MARGIN, top, colour);
    write_markup_text(out, entry->name);
    write_format(out, "</tspan><tspan dx=\"10\">%" PRIu64 " spike%s", shown->grid->spikes,
                 shown->grid->spikes == 1 ? "" : "s");
    if (raster->step_ms)
        write_format(out, ", %.4g Hz",
                     rate_in_hz((double)shown->grid->spikes / entry->size / raster->steps, raster->step_ms));
    write_text(out, "</tspan></text>\n");
    write_format(out, "<text x=\"-6\" y=\"10\" text-anchor=\"end\">0</text>\n");
    if (entry->size > 1)
        write_format(out, "<text x=\"-6\" y=\"%u\" text-anchor=\"end\">%u</text>\n", height, entry->size - 1);
    /* The inner box counts in steps and neurons, and cuts off what the last cells have too much. */
    write_format(out,
                 "<svg width=\"%d\" height=\"%u\" viewBox=\"0 0 %u %u\" preserveAspectRatio=\"none\">"
                 "<g transform=\"scale(%u %u)\" stroke=\"%s\">\n",
                 PLOT_WIDTH, height, raster->steps, entry->size, raster->steps_per_column,
                 shown->merged * shown->grid->neurons_per_row, colour);
    draw_cells(out, shown);
    write_format(out, "</g></svg>\n<rect width=\"%d\" height=\"%u\" fill=\"none\" stroke=\"#bbb\"/>\n</g>\n",
                 PLOT_WIDTH, height);
}

/* 1, 2 or 5 times a power of ten, from `least` on. */
static double tick_distance(double length, double least)
{
    double distance = pow(10, floor(log10(least)));
    for (unsigned i = 0; distance * MAX_TICKS < length || distance < least; i++)
        distance *= i % 3 == 1 ? 2.5 : 2;
    return distance;
}

/* In ms, or else in steps. */
static void draw_axis(writer *out, const spk_raster *raster, uint32_t top)
{
    const double step = raster->step_ms ? raster->step_ms : 1, length = raster->steps * step;
    const double distance = tick_distance(length, step);
    write_format(out, "<g transform=\"translate(%d %u)\" text-anchor=\"middle\">\n", LEFT_MARGIN, top);
    for (unsigned tick = 0; raster->steps && tick * distance < length + step / 2; tick++) {
        unsigned x = (unsigned)(tick * distance * PLOT_WIDTH / length);
        write_format(out, "<path d=\"M%u 0v5\" stroke=\"#888\"/><text x=\"%u\" y=\"19\">%.12g</text>\n", x, x,
                     tick * distance);
    }
    write_format(out, "<text x=\"%d\" y=\"38\">%s</text>\n</g>\n", PLOT_WIDTH / 2,
                 raster->step_ms ? "ms" : "step");
}

bool spk_raster_write(const spk_raster *raster, spk_sink sink, spk_error *err)
{
    uint32_t panels = 0;
    for (uint32_t p = 0; p < raster->list.count; p++)
        panels += raster->panels[p].spikes > 0;
    uint32_t room = MAX(MIN(PANELS_HEIGHT / MAX(panels, 1), MAX_PANEL_HEIGHT), MIN_PANEL_HEIGHT);
    uint32_t bottom = TITLE_HEIGHT;
    for (uint32_t p = 0; p < raster->list.count; p++)
        if (raster->panels[p].spikes)
            bottom += LABEL_HEIGHT + view_of(raster, &raster->panels[p], room).height;

    writer out;
    writer_start(&out, sink);
    int width = LEFT_MARGIN + PLOT_WIDTH + RIGHT_MARGIN;
    write_format(&out,
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
                 "font-family=\"sans-serif\" font-size=\"12\" fill=\"#444\">\n"
                 "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                 "<text x=\"%d\" y=\"24\" font-size=\"16\" fill=\"#111\">",
                 width, bottom + AXIS_HEIGHT, width, bottom + AXIS_HEIGHT, LEFT_MARGIN);
    write_markup_text(&out, raster->name);
    write_format(&out, "%s%s</text>\n", *raster->name ? ": " : "", panels ? "spikes by neuron" : "no spikes");
    for (uint32_t p = 0, top = TITLE_HEIGHT; p < raster->list.count; p++) {
        if (!raster->panels[p].spikes)
            continue;
        view shown = view_of(raster, &raster->panels[p], room);
        draw_panel(&out, raster, p, &shown, top + LABEL_HEIGHT);
        top += LABEL_HEIGHT + shown.height;
    }
    draw_axis(&out, raster, bottom);
    write_text(&out, "</svg>\n");
    return writer_finish(&out, err);
}
