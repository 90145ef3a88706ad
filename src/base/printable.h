/* Users' text, made safe for a terminal. */
#ifndef BASE_PRINTABLE_H
#define BASE_PRINTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool is_utf8_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The bytes of the UTF-8 character that starts text, or 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *code);
/* Whether a character would act on a terminal or a page, and not just show. */
bool is_control(uint32_t code);

bool is_utf8(const char *text);

/* Copies text, writing control characters and broken UTF-8 as \xNN. Stops between characters when the
 * buffer is full, and returns the text that is left. */
const char *printable_copy(char *buffer, size_t size, const char *text);

#endif
