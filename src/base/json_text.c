#include "base/json_text.h"

#include <errno.h>

#include "base/error.h"

static const char *plain_cause(const json_error_t *cause)
{
    switch (json_error_code(cause)) {
    case json_error_invalid_utf8:
        return "the text is not UTF-8; save the file as UTF-8";
    case json_error_null_character:
        return "a string may not hold \\u0000";
    default:
        return cause->text;
    }
}

json_t *parse_json_text(const char *text, size_t size, size_t flags, spk_error *err)
{
    json_error_t cause;
    errno = 0;
    json_t *root = json_loadb(text, size, flags, &cause);
    /* Short of memory, Jansson blames the syntax, or drops a character and carries on. */
    if (errno == ENOMEM || (!root && !cause.text[0])) {
        json_decref(root);
        (void)fail_memory(err);
        return NULL;
    }
    if (!root)
        error_set(err, SPK_BAD_INPUT, "line %d, column %d: %s", cause.line, cause.column,
                  plain_cause(&cause));
    return root;
}
