/* A regular file, read at any offset. Messages leave the path to the caller. */
#ifndef BASE_SEEKABLE_H
#define BASE_SEEKABLE_H

#include <synpack/base.h>

/* One of zeros is closed. */
typedef struct seekable {
    bool is_open;
    int descriptor;
    uint64_t size; /* when it was opened */
} seekable;

/* Close the file whether or not this fails. */
bool seekable_open(seekable *file, const char *path, spk_error *err);
/* Reads all the bytes, or fails. Threads may read at once. */
bool seekable_read(const seekable *file, uint64_t offset, void *bytes, size_t size, spk_error *err);
void seekable_close(seekable *file);

#endif
