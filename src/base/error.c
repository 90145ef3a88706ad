#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"

/* A message that is too long loses its middle: the cause stands at the end. */
static void store_message(spk_error *err, const char *text)
{
    enum { HEAD = 400, TAIL = sizeof err->message - HEAD - 8 };
    char shown[8 * sizeof err->message];
    printable_copy(shown, sizeof shown, text);
    size_t length = strlen(shown);
    if (length < sizeof err->message) {
        memcpy(err->message, shown, length + 1);
        return;
    }
    int head = HEAD;
    const char *tail = shown + length - TAIL;
    while (is_utf8_continuation(shown[head]))
        head--;
    while (is_utf8_continuation(*tail))
        tail++;
    snprintf(err->message, sizeof err->message, "%.*s ... %.*s", head, shown, TAIL, tail);
}

void error_set(spk_error *err, spk_status status, const char *format, ...)
{
    if (!err)
        return;
    char text[8 * sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    err->status = status;
    store_message(err, text);
}

void error_prefix(spk_error *err, const char *format, ...)
{
    if (!err)
        return;
    char place[4 * sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_set(err, err->status, "%s%s", place, err->message);
}

void error_append(spk_error *err, const char *advice)
{
    if (err && err->status == SPK_BAD_INPUT)
        error_set(err, err->status, "%s%s", err->message, advice);
}

void error_set_reading(spk_error *err, int number)
{
    char cause[128];
    if (number == ENOMEM)
        (void)fail_memory(err);
    else
        error_set(err, SPK_IO_ERROR, "cannot read: %s", strerror_r(number, cause, sizeof cause));
}
