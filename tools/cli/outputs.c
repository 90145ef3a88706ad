/* Keeping a call from writing over its own inputs and outputs. */
#include "call.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Devices, such as /dev/null, may be named twice. */
static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    if (stat(one, &a) != 0 || stat(other, &b) != 0)
        return false;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool call_spares(const call *args, const char *input, spk_error *err)
{
    for (const argument *output = args->arguments; output < args->arguments + args->count; output++)
        if (output->parameter->kind == OUTPUT_FILE && same_file(output->text, input))
            return fail(err, SPK_BAD_INPUT, "%s: --%s would replace the input %s", output->text,
                        output->parameter->name, input);
    return true;
}

static bool is_only_output_there(const call *args, const argument *output, spk_error *err)
{
    for (const argument *other = args->arguments; other < output; other++)
        if (other->parameter->kind == OUTPUT_FILE &&
            (strcmp(other->text, output->text) == 0 || same_file(other->text, output->text)))
            return fail(err, SPK_BAD_INPUT, "%s: --%s and --%s name the same file", output->text,
                        other->parameter->name, output->parameter->name);
    return true;
}

bool call_check_outputs(const call *args, spk_error *err)
{
    for (const argument *given = args->arguments; given < args->arguments + args->count; given++) {
        if (given->parameter->kind == INPUT_FILE && !call_spares(args, given->text, err))
            return false;
        if (given->parameter->kind == OUTPUT_FILE && !is_only_output_there(args, given, err))
            return false;
    }
    return true;
}

spk_sink summary_sink(const call *args)
{
    struct stat out, file;
    if (fstat(STDOUT_FILENO, &out) != 0 || S_ISCHR(out.st_mode))
        return standard_output();
    for (const argument *given = args->arguments; given < args->arguments + args->count; given++)
        if (given->parameter->kind == OUTPUT_FILE && stat(given->text, &file) == 0 &&
            out.st_dev == file.st_dev && out.st_ino == file.st_ino)
            return standard_error();
    return standard_output();
}
