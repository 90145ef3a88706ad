#include "base/printable.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

size_t utf8_character_size(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80)
        return lead != 0;
    if (lead < 0xc0 || lead > 0xf4)
        return 0;
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_utf8_continuation(text[i]))
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallest[size] || code > 0x10ffff || surrogate ? 0 : size;
}

bool is_utf8(const char *text)
{
    for (size_t size; (size = utf8_character_size(text));)
        text += size;
    return !*text;
}

static bool is_control(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

const char *printable_copy(char *buffer, size_t size, const char *text)
{
    enum { LONGEST = 4 };
    size_t used = 0;
    while (*text && used + LONGEST < size) {
        size_t bytes = utf8_character_size(text);
        if (bytes == 0 || is_control(text)) {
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
