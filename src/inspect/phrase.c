#include "inspect/phrase.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/printable.h"

phrase phrase_of(const char *format, ...)
{
    phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

void phrase_add(phrase *sentence, const char *format, ...)
{
    size_t used = strlen(sentence->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence->text + used, sizeof sentence->text - used, format, arguments);
    va_end(arguments);
}

phrase grouped(uint64_t value)
{
    uint64_t unit = 1;
    while (value / unit >= 1000)
        unit *= 1000;
    phrase result = phrase_of("%u", (unsigned)(value / unit));
    while (unit /= 1000)
        phrase_add(&result, ",%03u", (unsigned)(value / unit % 1000));
    return result;
}

phrase counted(uint64_t value, const char *noun)
{
    return phrase_of("%s %s%s", grouped(value).text, noun, value == 1 ? "" : "s");
}

phrase amount(double value)
{
    return value >= 100 && value < 1e18 ? grouped((uint64_t)llround(value)) : phrase_of("%.3g", value);
}

phrase percent(double value, double whole)
{
    double share = whole > 0 ? 100 * value / whole : 0;
    if (share > 0 && share < 1)
        return phrase_of("<1%%");
    return phrase_of("%.0f%%", round(share < 100 ? MIN(share, 99) : share));
}

static phrase with_unit(double value, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < count; unit++)
        value /= 1000;
    return phrase_of("%s %s", amount(value).text, units[unit]);
}

phrase energy(double picojoules)
{
    static const char *const units[] = {"pJ", "nJ", "µJ", "mJ", "J"};
    return with_unit(picojoules, units, COUNT_OF(units));
}

phrase duration(double nanoseconds)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return with_unit(nanoseconds, units, COUNT_OF(units));
}

phrase name_label(const char *name)
{
    phrase result;
    if (*printable_copy(result.text, NAME_BYTES, name))
        phrase_add(&result, "...");
    return result;
}

phrase population_label(const spk_image *image, uint32_t population)
{
    return name_label(spk_image_population(image, population)->name);
}

phrase neuron_label(const spk_image *image, uint32_t population, uint32_t neuron)
{
    const char *const *names = spk_image_population(image, population)->names;
    phrase result = population_label(image, population);
    phrase_add(&result, "[%u]", neuron);
    if (names)
        phrase_add(&result, " \"%s\"", name_label(names[neuron]).text);
    return result;
}

phrase core_label(const spk_image *image, uint32_t index)
{
    const spk_core_info *info = spk_image_core_info(image, index);
    return phrase_of("%u:%u", info->chip, info->core);
}

phrase cause_label(spk_resource resource, const char *from, const char *to)
{
    phrase cause = phrase_of("%s", spk_resource_name(resource));
    if (from && to)
        phrase_add(&cause, " for the projection from \"%s\" to \"%s\"", name_label(from).text,
                   name_label(to).text);
    else if (to)
        phrase_add(&cause, " of \"%s\"", name_label(to).text);
    return cause;
}
