/* Buffered text for a sink. A failed write is remembered, so only writer_finish needs checking. */
#ifndef BASE_WRITER_H
#define BASE_WRITER_H

#include <synpack/base.h>

typedef struct writer {
    spk_sink sink;
    spk_status status; /* long loops may look at it, to stop early */
    size_t used;
    char buffer[1 << 15];
} writer;

void writer_start(writer *out, spk_sink sink);
bool writer_finish(writer *out, spk_error *err);

void write_bytes(writer *out, const void *bytes, size_t size);
void write_text(writer *out, const char *text);
/* Much faster than write_format. */
void write_integer(writer *out, int64_t value);
/* For our own words and numbers, up to 1,000 bytes. Users' text goes through the calls below. */
__attribute__((format(printf, 2, 3))) void write_format(writer *out, const char *format, ...);

/* For a terminal. */
void write_printable(writer *out, const char *text);
/* Takes the value over; NULL counts as a lack of memory. The flags are Jansson's. */
struct json_t;
void write_json(writer *out, struct json_t *value, size_t flags);
/* A finite number in up to so many digits, with a decimal point whatever the locale. */
void write_real(writer *out, double value, int digits);
/* A finite number, in few digits that give it back exactly, whatever the locale. */
void write_json_real(writer *out, double value);
/* With its quotes. */
void write_json_string(writer *out, const char *text);
/* For HTML and SVG, between tags or in a quoted attribute. */
void write_markup_text(writer *out, const char *text);

#endif
