#include "base/writer.h"

#include <float.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/printable.h"

void writer_start(writer *out, spk_sink sink)
{
    out->sink = sink;
    out->status = SPK_OK;
    out->used = 0;
}

static void flush(writer *out)
{
    if (out->status == SPK_OK && out->used && !out->sink.write(out->sink.context, out->buffer, out->used))
        out->status = SPK_IO_ERROR;
    out->used = 0;
}

bool writer_finish(writer *out, spk_error *err)
{
    flush(out);
    if (out->status == SPK_NO_MEMORY)
        return fail_memory(err);
    return out->status == SPK_OK || fail_as(err, out->status, "cannot write the output");
}

void write_bytes(writer *out, const void *bytes, size_t size)
{
    const char *rest = bytes;
    while (size) {
        if (out->used == sizeof out->buffer)
            flush(out);
        size_t chunk = MIN(size, sizeof out->buffer - out->used);
        memcpy(out->buffer + out->used, rest, chunk);
        out->used += chunk;
        rest += chunk;
        size -= chunk;
    }
}

void write_text(writer *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

void write_integer(writer *out, int64_t value)
{
    char digits[21];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    write_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

void write_format(writer *out, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_text(out, text);
}

void write_printable(writer *out, const char *text)
{
    char chunk[256];
    while (*text) {
        text = printable_copy(chunk, sizeof chunk, text);
        write_text(out, chunk);
    }
}

/* Jansson gives whole characters, and escapes only the controls below a space. */
static int write_json_chunk(const char *bytes, size_t size, void *out)
{
    const char *plain = bytes, *end = bytes + size;
    while (bytes < end) {
        uint32_t code;
        size_t length = utf8_decode(bytes, &code);
        if (code > ' ' && is_control(code)) {
            write_bytes(out, plain, (size_t)(bytes - plain));
            write_format(out, "\\u%04X", code);
            plain = bytes + length;
        }
        bytes += MAX(length, 1);
    }
    write_bytes(out, plain, (size_t)(end - plain));
    return 0;
}

void write_json(writer *out, json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, write_json_chunk, out, flags | JSON_ENCODE_ANY) != 0)
        out->status = SPK_NO_MEMORY;
    json_decref(value);
}

void write_real(writer *out, double value, int digits)
{
    write_json(out, json_real(value), JSON_REAL_PRECISION(digits));
}

void write_json_real(writer *out, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
    write_real(out, value, strtod(text, NULL) == value ? DBL_DIG : DBL_DECIMAL_DIG);
}

void write_json_string(writer *out, const char *text)
{
    write_json(out, json_string(text), 0);
}

void write_markup_text(writer *out, const char *text)
{
    char chunk[256];
    while (*text) {
        text = printable_copy(chunk, sizeof chunk, text);
        for (const char *byte = chunk; *byte; byte++) {
            if (strchr("<>&\"'", *byte))
                write_format(out, "&#%d;", *byte);
            else
                write_bytes(out, byte, 1);
        }
    }
}
