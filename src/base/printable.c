#include "base/printable.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { LONGEST = 4 }; /* the bytes of a character, and of an escape */

size_t utf8_decode(const char *text, uint32_t *code)
{
    utf8proc_int32_t found;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)strnlen(text, LONGEST), &found);
    *code = size > 0 ? (uint32_t)found : 0;
    return size > 0 ? (size_t)size : 0;
}

bool is_utf8(const char *text)
{
    uint32_t code;
    for (size_t size; (size = utf8_decode(text, &code));)
        text += size;
    return !*text;
}

bool is_control(uint32_t code)
{
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool illegal_in_xml = code == 0xfffe || code == 0xffff;
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || breaks_or_reorders || illegal_in_xml;
}

const char *printable_copy(char *buffer, size_t size, const char *text)
{
    size_t used = 0;
    while (*text && used + LONGEST < size) {
        uint32_t code;
        size_t bytes = utf8_decode(text, &code);
        if (bytes == 0 || is_control(code)) {
            used += (size_t)snprintf(buffer + used, size - used, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(buffer + used, text, bytes);
            used += bytes;
            text += bytes;
        }
    }
    buffer[used] = '\0';
    return text;
}
