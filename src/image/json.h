/* An image's tables as JSON. */
#ifndef IMAGE_JSON_H
#define IMAGE_JSON_H

#include <synpack/image.h>

#include "base/writer.h"

/* The members of one element of "cores", without the braces around them. */
void write_core_members(writer *out, const spk_image *image, const spk_core *core);

/* The same for a format, without its id. */
void write_format_members(writer *out, const spk_format *format, bool with_exponent);

#endif
