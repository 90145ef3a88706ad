#include "image/attributes.h"

#include <float.h>
#include <string.h>

#include "network/attribute.h"

bool has_attributes(const spk_population_info *pop)
{
    bool any = false;
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++)
        any |= pop->attributes[which].count > 0;
    return any;
}

void copy_attributes(spk_population_info *pop, const spk_values *attributes, pool *owner)
{
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++) {
        uint32_t count = attributes[which].count;
        float *values = count ? POOL_NEW(owner, float, count) : NULL;
        if (values)
            pop->attributes[which] =
                (spk_values){memcpy(values, attributes[which].values, count * sizeof *values), count};
    }
}

void put_attributes(byte_writer *out, const spk_population_info *pop)
{
    for (const spk_values *own = pop->attributes; own < pop->attributes + SPK_ATTRIBUTE_COUNT; own++) {
        put_number(out, own->count);
        for (uint32_t i = 0, bits; i < own->count; i++) {
            memcpy(&bits, &own->values[i], sizeof bits);
            put_number(out, bits);
        }
    }
}

void get_attributes(byte_reader *in, double step_ms, spk_population_info *pop, pool *owner)
{
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++) {
        uint32_t count = get_count(in, 1);
        in->broken |=
            count && ((count != 1 && count != pop->size) || attribute_kinds[which].on_host != pop->host);
        float *values = count && !in->broken ? POOL_NEW(owner, float, count) : NULL;
        for (uint32_t i = 0; values && i < count; i++) {
            uint32_t bits = get_up_to(in, UINT32_MAX);
            memcpy(&values[i], &bits, sizeof bits);
            in->broken |= !attribute_check(which, values[i], step_ms, NULL);
        }
        pop->attributes[which] = (spk_values){values, values ? count : 0};
    }
}

double get_step(byte_reader *in)
{
    double step_ms = get_real(in);
    in->broken |= !check_step_ms(step_ms, NULL);
    return step_ms;
}

void write_attributes(writer *out, const spk_population_info *pop)
{
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++) {
        spk_values own = pop->attributes[which];
        if (own.count)
            write_format(out, ", \"%s\": [", attribute_kinds[which].key);
        for (uint32_t i = 0; i < own.count; i++) {
            write_real(out, own.values[i], FLT_DECIMAL_DIG);
            write_text(out, i + 1 < own.count ? ", " : "]");
        }
    }
}
