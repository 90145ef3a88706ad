/* The directory: all that an image says without unpacking a block. */
#ifndef IMAGE_DIRECTORY_H
#define IMAGE_DIRECTORY_H

#include "image/image.h"

bool directory_pack(const spk_image *image, stream *result, pool *owner, spk_error *err);
/* Fills in a new image, which keeps pointers into the bytes. Checks the syntax, and that the `room` after the
 * directory could hold so many blocks. */
bool directory_unpack(byte_reader *in, uint64_t room, spk_image *image, spk_error *err);

/* The two steps that complete any image, mapped or read. The first checks the cores' addresses and indexes
 * them. The second checks the rest of the directory, and adds up the summary. */
bool directory_index_cores(spk_image *image, spk_error *err);
bool directory_complete(spk_image *image, spk_error *err);

#endif
