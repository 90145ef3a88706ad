/* The one call of Jansson's parser. */
#ifndef BASE_JSON_TEXT_H
#define BASE_JSON_TEXT_H

#include <jansson.h>

#include <synpack/base.h>

/* flags are Jansson's. A failure starts with the line and column. */
json_t *parse_json_text(const char *text, size_t size, size_t flags, spk_error *err);

#endif
