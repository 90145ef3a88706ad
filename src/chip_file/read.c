/* Reads a chip file. The ranges are those of chip/description.c. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/json_text.h"
#include "base/numbers.h"
#include "chip/description.h"
#include "chip/names.h"
#include "read/json_value.h"

typedef struct owned_chip {
    spk_chip chip;
    pool memory;
} owned_chip;

static double number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool check_version(json_t *root, spk_error *err)
{
    static const char *const known[] = {"synpack_chip", "name",       "mesh",       "cores_per_tile",
                                        "compartments", "words",      "formats",    "input_axons",
                                        "output_slots", "profiles",   "thresholds", "compressions",
                                        "weight_bits",  "axon_types", "dead_cores", "ns",
                                        "pj",           "$schema",    NULL};
    const json_t *version = json_object_get(root, "synpack_chip");
    if (!version)
        return fail_input(err,
                          "synpack_chip: missing; a chip file is an object that has \"synpack_chip\": %d",
                          CHIP_FILE_VERSION);
    if (number_of(version) != CHIP_FILE_VERSION)
        return fail_input(err, "synpack_chip: needs to be %d, the only version that this synpack reads",
                          CHIP_FILE_VERSION);
    const char *schema;
    return check_keys(root, known, err) && key_text(root, "$schema", &schema, err);
}

static bool read_mesh_size(const json_t *value, const char *key, uint32_t *size, spk_error *err)
{
    if (value && !check_mesh_size(key, number_of(value), err))
        return false;
    *size = value ? (uint32_t)number_of(value) : *size;
    return true;
}

static bool read_mesh(const json_t *root, spk_chip *chip, spk_error *err)
{
    const json_t *mesh = json_object_get(root, "mesh");
    if (mesh && json_array_size(mesh) != 2)
        return fail_input(err, "mesh: needs [width, height] in tiles, each from 1 to %d", MOST_CHIP_CORES);
    return read_mesh_size(json_array_get(mesh, 0), "mesh[0]", &chip->mesh_width, err) &&
           read_mesh_size(json_array_get(mesh, 1), "mesh[1]", &chip->mesh_height, err) &&
           read_mesh_size(json_object_get(root, "cores_per_tile"), "cores_per_tile", &chip->cores_per_tile,
                          err);
}

static bool read_capacities(const json_t *root, spk_chip *chip, spk_error *err)
{
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++) {
        const json_t *value = json_object_get(root, capacity_keys[resource]);
        if (value && !check_capacity(resource, number_of(value), err))
            return false;
        if (value)
            chip->capacity[resource] = (uint32_t)number_of(value);
    }
    return true;
}

typedef bool member_test(const json_t *value, unsigned member);

static bool is_word(const json_t *value, const char *word)
{
    return json_is_string(value) && !strcmp(json_string_value(value), word);
}

static bool is_compression(const json_t *value, unsigned member)
{
    return is_word(value, compression_name(member));
}

static bool is_width(const json_t *value, unsigned member)
{
    return number_of(value) == member;
}

static bool is_axon_type(const json_t *value, unsigned member)
{
    return is_word(value, axon_type_name(member));
}

/* The subset of `all` that the list names. It is empty if the list names anything else, so that the chip's
 * check refuses it. */
static uint32_t set_of(const json_t *list, uint32_t all, member_test *is_member)
{
    uint32_t set = list ? 0 : all;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint32_t rest = all;
        while (rest && !is_member(json_array_get(list, i), (unsigned)__builtin_ctz(rest)))
            rest &= rest - 1;
        if (!rest)
            return 0;
        set |= rest & -rest;
    }
    return set;
}

/* Returns what follows the number, or NULL. */
static const char *parse_number(const char *text, uint32_t *number)
{
    enum { MOST_DIGITS = 9 };
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (!digits || digits > MOST_DIGITS)
        return NULL;
    *number = (uint32_t)strtoul(text, NULL, 10);
    return text + digits;
}

static bool read_dead_cores(const json_t *root, spk_chip *chip, pool *scratch, spk_error *err)
{
    const json_t *list = NULL;
    if (!key_list(root, "dead_cores", &list, err))
        return false;
    chip->dead_core_count = (uint32_t)json_array_size(list);
    spk_site *sites = POOL_NEW(scratch, spk_site, chip->dead_core_count);
    if (!(chip->dead_cores = sites))
        return fail_memory(err);
    for (uint32_t i = 0; i < chip->dead_core_count; i++) {
        const char *rest = parse_number(json_string_value(json_array_get(list, i)), &sites[i].chip);
        rest = rest && *rest == ':' ? parse_number(rest + 1, &sites[i].core) : NULL;
        if (!rest || *rest)
            return fail_input(err, "dead_cores[%u]: needs \"CHIP:CORE\", such as \"0:17\"", i);
    }
    return true;
}

static bool read_costs(json_t *root, const char *key, spk_event_costs *costs, spk_error *err)
{
    json_t *object = json_object_get(root, key);
    if (object && !json_is_object(object))
        return fail_kind(object, "an object", err) || fail_within(err, "%s", key);
    if (!check_keys(object, event_keys, err))
        return fail_within(err, "%s.", key);
    event_table table = {*costs};
    for (int event = 0; event < EVENT_COUNT; event++)
        if (json_object_get(object, event_keys[event]))
            table.of[event] = number_of(json_object_get(object, event_keys[event]));
    *costs = table.costs;
    return true;
}

static bool read_keys(json_t *root, spk_chip *chip, pool *scratch, spk_error *err)
{
    *chip = *spk_chip_default();
    chip->compressions = set_of(json_object_get(root, "compressions"), chip->compressions, is_compression);
    chip->weight_bits = set_of(json_object_get(root, "weight_bits"), chip->weight_bits, is_width);
    chip->axon_types = set_of(json_object_get(root, "axon_types"), chip->axon_types, is_axon_type);
    return check_version(root, err) && key_text(root, "name", &chip->name, err) &&
           read_mesh(root, chip, err) && read_capacities(root, chip, err) &&
           read_dead_cores(root, chip, scratch, err) && read_costs(root, "ns", &chip->ns, err) &&
           read_costs(root, "pj", &chip->pj, err);
}

/* Takes the root over. */
static spk_chip *chip_of(json_t *root, spk_error *err)
{
    pool memory = {0};
    spk_chip given;
    const spk_chip *checked =
        root && read_keys(root, &given, &memory, err) ? chip_copy(&given, &memory, err) : NULL;
    json_decref(root);
    owned_chip *owned = checked ? POOL_NEW(&memory, owned_chip, 1) : NULL;
    if (!owned) {
        if (checked)
            (void)fail_memory(err);
        pool_free(&memory);
        return NULL;
    }
    owned->chip = *checked;
    pool_adopt(&owned->memory, &memory);
    return &owned->chip;
}

spk_chip *spk_chip_read(const char *path, spk_error *err)
{
    input in;
    spk_chip *chip = chip_of(input_open(&in, path, err) ? parse_json(&in, NULL, err) : NULL, err);
    input_close(&in);
    if (!chip)
        error_prefix(err, "%s: ", path);
    return chip;
}

spk_chip *spk_chip_read_text(const char *text, size_t size, spk_error *err)
{
    return chip_of(parse_json_text(text, size, JSON_REJECT_DUPLICATES, err), err);
}

void spk_chip_free(spk_chip *chip)
{
    pool memory = {0};
    if (chip)
        pool_adopt(&memory, &((owned_chip *)chip)->memory);
    pool_free(&memory);
}
