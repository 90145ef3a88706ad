/* Looking inside an image: its summary, its traffic, one core, the way of a spike, and the report page.
 * docs/inspect.md explains the output. A call that fails may already have written a part of it. */
#ifndef SYNPACK_INSPECT_H
#define SYNPACK_INSPECT_H

#include <synpack/image.h>

SPK_BEGIN_DECLS

/* Flags for the calls that take a style. Output starts with its answer in one line, which JSON has under
 * the key "answer". */
enum {
    SPK_SHOW_TEXT = 0,
    SPK_SHOW_JSON = 1,
    SPK_SHOW_BRIEF = 2 /* the answer, without the tables that follow it */
};

/* Does it fit, why on so many cores, and how fast? Loads no core. */
SPK_API bool spk_image_show_summary(const spk_image *image, unsigned style, spk_sink sink, spk_error *err);

/* What fills this core? Its tables, and each list's entries and synapses. index is a core's, as
 * spk_image_find_core gives it. Loads no other core. */
SPK_API bool spk_image_show_core(const spk_image *image, uint32_t index, unsigned style, spk_sink sink,
                                 spk_error *err);

/* As text: the summary, the populations, every core and the host's axons, one at a time. With brief, a core
 * takes one line. spk_image_write_json is the JSON form. */
SPK_API bool spk_image_show(const spk_image *image, bool brief, spk_sink sink, const spk_job *job,
                            spk_error *err);

typedef enum spk_memory_form {
    SPK_MEMORY_BINARY, /* 8 little-endian bytes a word */
    SPK_MEMORY_HEX     /* 16 digits a line, for Verilog's $readmemh */
} spk_memory_form;

/* The used words of a core's synapse memory. */
SPK_API bool spk_core_write_memory(const spk_core *core, spk_memory_form form, spk_sink sink, spk_error *err);

/* The number of the first neuron of a population that has this name. */
SPK_API bool spk_image_find_named_neuron(const spk_image *image, uint32_t population, const char *name,
                                         uint32_t *neuron, spk_error *err);

/* Where did this neuron go, and where does its spike go? Each output axon, input axon, list, entry and
 * target. */
SPK_API bool spk_image_show_targets(const spk_image *image, uint32_t population, uint32_t neuron,
                                    unsigned style, spk_sink sink, spk_error *err);
/* Who feeds this neuron? Each synapse whose weight is not 0, with its source and the axons on its way. */
SPK_API bool spk_image_show_sources(const spk_image *image, uint32_t population, uint32_t neuron,
                                    unsigned style, spk_sink sink, const spk_job *job, spk_error *err);

/* rates is NULL for those that the image was mapped with. Otherwise rates[p][n] is the spikes per step of
 * neuron n of population p, finite and not negative; a NULL rates[p] keeps the image's for that population.
 */
SPK_API bool spk_image_traffic(const spk_image *image, const double *const *rates, const spk_job *job,
                               spk_traffic *traffic, spk_error *err);
/* traffic is an estimate for this image. */
SPK_API bool spk_image_show_traffic(const spk_image *image, const spk_traffic *traffic, unsigned style,
                                    spk_sink sink, spk_error *err);

/* One HTML page that needs no other file and no network. rates is as for spk_image_traffic. */
SPK_API bool spk_image_write_report(const spk_image *image, const double *const *rates, spk_sink sink,
                                    const spk_job *job, spk_error *err);

SPK_END_DECLS

#endif
