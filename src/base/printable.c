#include "base/printable.h"

#include <stdio.h>
#include <string.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    *code = lead;
    if (lead < 0x80)
        return lead != 0;
    if (lead < 0xc0 || lead > 0xf4)
        return 0;
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    *code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_utf8_continuation(text[i]))
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < smallest[size] || *code > 0x10ffff || surrogate ? 0 : size;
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
    enum { LONGEST = 4 };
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
