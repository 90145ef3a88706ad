#include "inspect/home.h"

#include <string.h>

#include "base/error.h"

bool spk_image_find_named_neuron(const spk_image *image, uint32_t population, const char *name,
                                 uint32_t *neuron, spk_error *err)
{
    const spk_population_info *info = spk_image_population(image, population);
    if (!info)
        return fail_input(err, "no population has the index %u: the image has %s", population,
                          counted(spk_image_summary(image)->populations, "population").text);
    for (uint32_t i = 0; info->names && i < info->size; i++) {
        if (strcmp(info->names[i], name) == 0) {
            *neuron = i;
            return true;
        }
    }
    return fail_input(err, "population \"%s\" has no neuron \"%s\": its neurons are 0 to %u, %s",
                      name_label(info->name).text, name_label(name).text, info->size - 1,
                      info->names ? phrase_of("named \"%s\" and so on", name_label(*info->names).text).text
                                  : "without names");
}

bool home_find(neuron_home *home, const spk_image *image, uint32_t population, uint32_t neuron,
               spk_error *err)
{
    *home = (neuron_home){.image = image};
    uint32_t index, place;
    if (!spk_image_find_neuron(image, population, neuron, &index, &place, err) ||
        !contents_load(&home->contents, image, index, err))
        return false;
    home->neuron = &home->contents.core->neurons[place];
    return true;
}

phrase home_phrase(const neuron_home *home)
{
    const spk_core *core = home->contents.core;
    const spk_neuron *neuron = home->neuron;
    phrase result = neuron_label(home->image, neuron->population, neuron->neuron);
    if (core->host) {
        phrase_add(&result, " lives on the host");
        return result;
    }
    phrase_add(&result, " lives on core %s, ", core_label(home->image, home->contents.index).text);
    if (core->profiles[neuron->profile].soft_reset)
        phrase_add(&result, "compartments %u and %u", neuron->compartment, neuron->compartment + 1);
    else
        phrase_add(&result, "compartment %u", neuron->compartment);
    return result;
}

void write_home_members(writer *out, const neuron_home *home, phrase answer)
{
    const spk_neuron *neuron = home->neuron;
    json_t *object = neuron_json(home->image, neuron->population, neuron->neuron);
    object = json_put_site(object, home->image, home->contents.index);
    object = json_put(object, "compartment",
                      home->contents.core->host ? json_null() : json_integer(neuron->compartment));
    write_text(out, "{\"answer\": ");
    write_json_string(out, answer.text);
    write_text(out, ", ");
    write_json_members(out, json_put(object, "atom", json_integer(neuron->atom)));
}
