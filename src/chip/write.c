#include "chip/write.h"

#include "chip/description.h"
#include "chip/names.h"

typedef void member_writer(writer *out, unsigned member);

static void write_compression(writer *out, unsigned member)
{
    write_json_string(out, compression_name(member));
}

static void write_width(writer *out, unsigned member)
{
    write_integer(out, member);
}

static void write_axon_type(writer *out, unsigned member)
{
    write_json_string(out, axon_type_name(member));
}

static void write_set(writer *out, const char *separator, const char *key, uint32_t set, member_writer *write)
{
    write_format(out, "%s\"%s\": [", separator, key);
    for (; set; set &= set - 1) {
        write(out, (unsigned)__builtin_ctz(set));
        write_text(out, set & (set - 1) ? ", " : "]");
    }
}

static void write_costs(writer *out, const char *separator, const char *key, event_table table)
{
    write_format(out, "%s\"%s\": {", separator, key);
    for (int event = 0; event < EVENT_COUNT; event++) {
        write_format(out, "%s\"%s\": ", event ? ", " : "", event_keys[event]);
        write_json_real(out, table.of[event]);
    }
    write_text(out, "}");
}

void write_chip_keys(writer *out, const spk_chip *chip, const char *separator)
{
    write_format(out, "\"synpack_chip\": %d%s\"name\": ", CHIP_FILE_VERSION, separator);
    write_json_string(out, chip->name);
    write_format(out, "%s\"mesh\": [%u, %u]%s\"cores_per_tile\": %u", separator, chip->mesh_width,
                 chip->mesh_height, separator, chip->cores_per_tile);
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        write_format(out, "%s\"%s\": %u", separator, capacity_keys[resource], chip->capacity[resource]);
    write_set(out, separator, "compressions", chip->compressions, write_compression);
    write_set(out, separator, "weight_bits", chip->weight_bits, write_width);
    write_set(out, separator, "axon_types", chip->axon_types, write_axon_type);
    write_format(out, "%s\"dead_cores\": [", separator);
    for (uint32_t i = 0; i < chip->dead_core_count; i++)
        write_format(out, "%s\"%u:%u\"", i ? ", " : "", chip->dead_cores[i].chip, chip->dead_cores[i].core);
    write_text(out, "]");
    write_costs(out, separator, "ns", (event_table){chip->ns});
    write_costs(out, separator, "pj", (event_table){chip->pj});
}

bool spk_chip_write(const spk_chip *chip, spk_sink sink, spk_error *err)
{
    if (!spk_chip_check(chip, err))
        return false;
    writer out;
    writer_start(&out, sink);
    write_text(&out, "{\n  ");
    write_chip_keys(&out, chip, ",\n  ");
    write_text(&out, "\n}\n");
    return writer_finish(&out, err);
}
