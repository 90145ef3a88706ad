/* Looking up a call's arguments. */
#include "call.h"

#include <string.h>

static const argument *find(const call *args, const char *name, size_t index)
{
    for (size_t i = 0; i < args->count; i++)
        if (strcmp(args->arguments[i].parameter->name, name) == 0 && index-- == 0)
            return &args->arguments[i];
    return NULL;
}

size_t argument_count(const call *args, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < args->count; i++)
        count += strcmp(args->arguments[i].parameter->name, name) == 0;
    return count;
}

const char *argument_text_at(const call *args, const char *name, size_t index)
{
    const argument *found = find(args, name, index);
    return found ? found->text : NULL;
}

const char *argument_text(const call *args, const char *name)
{
    return argument_text_at(args, name, 0);
}

uint64_t argument_integer(const call *args, const char *name, uint64_t absent)
{
    const argument *found = find(args, name, 0);
    return found ? found->integer : absent;
}

double argument_real(const call *args, const char *name, double absent)
{
    const argument *found = find(args, name, 0);
    return found ? found->real : absent;
}

const spk_job *call_job(const call *args)
{
    return &args->job;
}
