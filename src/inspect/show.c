#include "inspect/show.h"

#include "base/numbers.h"

static void dump(writer *out, json_t *value, size_t flags)
{
    enum { DIGITS = 15 }; /* the most that never show a double's rounding */
    write_json(out, value, flags | JSON_REAL_PRECISION(DIGITS));
}

void write_json_value(writer *out, json_t *value)
{
    dump(out, value, 0);
}

void write_json_members(writer *out, json_t *object)
{
    dump(out, object, JSON_EMBED);
}

static json_t *kept_unless(int failure, json_t *container)
{
    if (failure)
        json_decref(container);
    return failure ? NULL : container;
}

json_t *json_append(json_t *array, json_t *item)
{
    return kept_unless(json_array_append_new(array, item), array);
}

json_t *json_put(json_t *object, const char *key, json_t *value)
{
    return kept_unless(json_object_set_new(object, key, value), object);
}

void write_line(writer *out, phrase line)
{
    write_text(out, line.text);
    write_text(out, "\n");
}

void write_column(writer *out, int64_t value, int width)
{
    static const char spaces[] = "                ";
    int digits = 1 + (value < 0);
    for (int64_t rest = value / 10; rest; rest /= 10)
        digits++;
    write_bytes(out, spaces, MIN((size_t)MAX(width - digits, 1), sizeof spaces - 1));
    write_integer(out, value);
}

void write_resources(writer *out, const uint64_t *used, const uint64_t *available)
{
    write_format(out, "  %-22s %13s / %s\n", "resource", "used", "available");
    for (spk_resource i = 0; i < SPK_RESOURCE_COUNT; i++)
        write_format(out, "  %-22s %13s / %-13s %4s\n",
                     phrase_of("%s%s", spk_resource_name(i), i == SPK_WORDS ? ", words" : "").text,
                     grouped(used[i]).text, grouped(available[i]).text,
                     percent((double)used[i], (double)available[i]).text);
}

json_t *resources_json(const uint64_t *used, const uint64_t *available)
{
    json_t *resources = json_object();
    for (spk_resource i = 0; i < SPK_RESOURCE_COUNT; i++)
        resources = json_put(
            resources, spk_resource_name(i),
            json_pack("{sI sI}", "used", (json_int_t)used[i], "available", (json_int_t)available[i]));
    return resources;
}

json_t *neuron_json(const spk_image *image, uint32_t population, uint32_t neuron)
{
    const spk_population_info *info = spk_image_population(image, population);
    json_t *object = json_pack("{ss sI}", "population", info->name, "neuron", (json_int_t)neuron);
    return info->names ? json_put(object, "name", json_string(info->names[neuron])) : object;
}

json_t *json_put_site(json_t *object, const spk_image *image, uint32_t index)
{
    const spk_core_info *info = spk_image_core_info(image, index);
    object = json_put(object, "chip", info->host ? json_null() : json_integer(info->chip));
    return json_put(object, "core", info->host ? json_null() : json_integer(info->core));
}
