/* What several views share, as text and as JSON. A JSON value is NULL if memory ran out, which
 * json_pack passes on and write_json_value reports. */
#ifndef INSPECT_SHOW_H
#define INSPECT_SHOW_H

#include <jansson.h>

#include <synpack/inspect.h>

#include "base/writer.h"
#include "inspect/contents.h"
#include "inspect/phrase.h"

/* Both take the value over. The second leaves out an object's braces. */
void write_json_value(writer *out, json_t *value);
void write_json_members(writer *out, json_t *object);
/* Both take both over, and return the container or NULL. */
json_t *json_append(json_t *array, json_t *item);
json_t *json_put(json_t *object, const char *key, json_t *value);

void write_line(writer *out, phrase line);
/* Right-aligned, after at least one space. */
void write_column(writer *out, int64_t value, int width);

void write_resources(writer *out, const uint64_t *used, const uint64_t *available);
json_t *resources_json(const uint64_t *used, const uint64_t *available);

/* Adds "chip" and "core", which are null for the host. */
json_t *json_put_site(json_t *object, const spk_image *image, uint32_t index);
/* Its population and number, and its name if it has one. */
json_t *neuron_json(const spk_image *image, uint32_t population, uint32_t neuron);

/* show_list.c */
typedef struct shown_list {
    uint32_t word, length, base;
} shown_list;

void write_list_heading(writer *out);
bool write_list(writer *out, const spk_image *image, core_contents *contents, shown_list list,
                spk_error *err);
/* An array of entries. */
bool write_list_json(writer *out, const spk_image *image, const core_contents *contents, shown_list list,
                     bool with_targets, spk_error *err);

/* show_core.c */
phrase core_answer(const spk_image *image, uint32_t index);
/* The flat view gives each format two ids. */
void write_formats_table(writer *out, const spk_core *core, uint32_t ids_each);
/* A loaded core or host block, whole. */
bool write_core(writer *out, const spk_image *image, core_contents *contents, spk_error *err);

/* summary.c */
void write_summary(writer *out, const spk_image *image, unsigned style);
json_t *summary_json(const spk_image *image);

/* show_traffic.c */
const char *rate_words(spk_rate_source rates);
const char *bottleneck_key(spk_bottleneck bottleneck);
/* A step's energy and time; then what sets the time, and how far that is from even work. */
phrase traffic_answer(const spk_traffic *traffic);
phrase bottleneck_answer(const spk_image *image, const spk_traffic *traffic);
json_t *traffic_json(const spk_image *image, const spk_traffic *traffic);

#endif
