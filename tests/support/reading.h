/* Reading networks in a test that expects success, or a given message. */
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include <synpack/read.h>

spk_network *must_read(const char *path, const spk_read_options *options);
/* The message must be the path, ": ", and then text that starts with `expected`. */
void must_refuse(const char *path, const char *expected);

/* Options whose notes gather in `notes`, a line each. */
enum { NOTES_SIZE = 4096 };
spk_read_options noting_into(char notes[NOTES_SIZE]);

/* A scratch file of JSON, from text with ' for ". */
__attribute__((format(printf, 2, 3))) const char *scratch_json(const char *name, const char *format, ...);
/* A gzipped scratch file: `head`, then `body` repeated. */
const char *scratch_gzip(const char *name, const char *head, const char *body, size_t repeats);

#endif
