#include "base/note.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/printable.h"

void note(const spk_read_options *options, const char *format, ...)
{
    if (!options->note)
        return;
    char text[2048], line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printable_copy(line, sizeof line, text);
    options->note(options->note_context, line);
}
