#include "support/reading.h"

#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "support/scratch.h"

spk_network *must_read(const char *path, const spk_read_options *options)
{
    spk_error err = {0};
    spk_network *network = spk_network_read(path, options, NULL, &err);
    ck_assert_msg(network, "%s", err.message);
    return network;
}

void must_refuse(const char *path, const char *expected)
{
    spk_error err;
    char whole[2 * sizeof err.message];
    snprintf(whole, sizeof whole, "%s: %s", path, expected);
    ck_assert_msg(!spk_network_read(path, NULL, NULL, &err), "accepted, in place of: %s", expected);
    ck_assert_msg(strncmp(err.message, whole, strlen(whole)) == 0, "%s\nin place of: %s", err.message,
                  expected);
    ck_assert_ptr_null(spk_network_read(path, NULL, NULL, NULL));
}

static void add_note(void *context, const char *line)
{
    char *notes = context;
    snprintf(notes + strlen(notes), NOTES_SIZE - strlen(notes), "%s\n", line);
}

spk_read_options noting_into(char notes[NOTES_SIZE])
{
    notes[0] = '\0';
    return (spk_read_options){.note = add_note, .note_context = notes};
}

const char *scratch_json(const char *name, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return scratch_text(name, text);
}

const char *scratch_gzip(const char *name, const char *head, const char *body, size_t repeats)
{
    const char *path = scratch_path(name);
    gzFile file = gzopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    gzputs(file, head);
    for (size_t i = 0; i < repeats; i++)
        gzputs(file, body);
    ck_assert_int_eq(gzclose(file), Z_OK);
    return path;
}
