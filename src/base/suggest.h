/* What a mistyped word probably meant. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <stddef.h>

/* The nearest of the choices, or NULL if none is near. Case does not count. */
const char *nearest_word(const char *word, const char *const *choices, size_t count);

#endif
