/* One block's tables as bytes, and what the directory says of them. */
#ifndef IMAGE_TABLES_H
#define IMAGE_TABLES_H

#include "image/image.h"

/* Packs any values, legal or not. The stream belongs to `owner`. */
bool tables_pack(const spk_core *core, stream *result, pool *owner, spk_error *err);

/* Fills in the counts and tables of a core whose `host` is set. Checks each field against its own range. */
bool tables_unpack(byte_reader *in, const spk_chip *chip, spk_core *core, pool *owner, spk_error *err);

/* Checks how unpacked tables fit each other and the image. */
bool tables_check(const spk_image *image, const spk_core *core, spk_error *err);

/* Works out the directory's entry, from any values. The targets are core_address values, not indices. */
bool tables_describe(const spk_core *core, spk_core_info *info, pool *owner, spk_error *err);

/* What follows from an entry's other fields. */
void derive_core_info(const spk_chip *chip, spk_core_info *info);

#endif
