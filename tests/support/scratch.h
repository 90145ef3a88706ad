/* Files for tests, in a folder of the process's own that goes when it exits. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <stddef.h>

/* What these return lasts until the process exits. They end it if they fail. */
const char *scratch_path(const char *name);
/* Both write a file, and return its path. */
const char *scratch_bytes(const char *name, const void *bytes, size_t size);
const char *scratch_text(const char *name, const char *text);
/* The content of any file, with a NUL after it. size may be NULL. */
const char *file_content(const char *path, size_t *size);

#endif
