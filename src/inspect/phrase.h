/* Numbers and names as people read them. A phrase is returned by value, to be used as `.text` in a format. */
#ifndef INSPECT_PHRASE_H
#define INSPECT_PHRASE_H

#include <synpack/image.h>

/* UTF-8 without control characters. A name is cut at NAME_BYTES, so that a sentence of several fits. */
enum { NAME_BYTES = 120 };
typedef struct phrase {
    char text[1000];
} phrase;

__attribute__((format(printf, 1, 2))) phrase phrase_of(const char *format, ...);
__attribute__((format(printf, 2, 3))) void phrase_add(phrase *sentence, const char *format, ...);

/* 12,345 */
phrase grouped(uint64_t value);
/* 1 core, 2 cores */
phrase counted(uint64_t value, const char *noun);
/* An average, to three digits or as a whole number. */
phrase amount(double value);
/* 45%; only none is 0%, and only all is 100% */
phrase percent(double value, double whole);
/* 1.25 nJ */
phrase energy(double picojoules);
phrase duration(double nanoseconds);

phrase name_label(const char *name);
phrase population_label(const spk_image *image, uint32_t population);
/* edges[40], and after it the neuron's name if it has one */
phrase neuron_label(const spk_image *image, uint32_t population, uint32_t neuron);
/* synapse memory for the projection from "a" to "b". Either name may be NULL, or both. */
phrase cause_label(spk_resource resource, const char *from, const char *to);
/* 0:5 */
phrase core_label(const spk_image *image, uint32_t index);

#endif
