#include "import/importer.h"

#include <stdarg.h>
#include <stdio.h>

bool import_reserve(importer *im, uint64_t numbers)
{
    if (numbers > MAX_IMPORT_NUMBERS - im->numbers)
        return fail_input(im->err, "the import needs more than its limit of %d numbers", MAX_IMPORT_NUMBERS);
    im->numbers += numbers;
    return true;
}

void *import_alloc(importer *im, uint64_t count, size_t size)
{
    if (!import_reserve(im, count))
        return NULL;
    void *block = pool_alloc(&im->memory, count, size);
    if (!block)
        (void)fail_memory(im->err);
    return block;
}

char *import_text(importer *im, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = IMPORT_NEW(im, char, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
