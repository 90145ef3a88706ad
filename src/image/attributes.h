/* What the host keeps to run an image, as bytes of its directory and as JSON. */
#ifndef IMAGE_ATTRIBUTES_H
#define IMAGE_ATTRIBUTES_H

#include <synpack/network.h>

#include "base/writer.h"
#include "image/bytes.h"

bool has_attributes(const spk_population_info *pop);
/* A failed allocation is left in the pool. */
void copy_attributes(spk_population_info *pop, const spk_values *attributes, pool *owner);

void put_attributes(byte_writer *out, const spk_population_info *pop);
void get_attributes(byte_reader *in, double step_ms, spk_population_info *pop, pool *owner);

double get_step(byte_reader *in);

/* As further members of an object. */
void write_attributes(writer *out, const spk_population_info *pop);

#endif
