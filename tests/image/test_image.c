#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "image/directory.h"
#include "support/plain_image.h"
#include "support/scratch.h"
#include "support/suite.h"

enum { HEADER_BYTES = 24, VERSION_AT = 8, DIRECTORY_SIZE_AT = 16 };

static small_mapping *mapping;
static spk_image *image;
static collected file;
static spk_error err;

static void set_up(void)
{
    mapping = small_mapping_create();
    image = small_mapping_image(mapping, &err);
    ck_assert_msg(image && spk_image_write_bytes(image, collect_into(&file), &err), "%s", err.message);
}

static void tear_down(void)
{
    pool_free(&file.memory);
    file = (collected){0};
    spk_image_free(image);
    small_mapping_free(mapping);
}

#define assert_fails(call, wanted)                                                                           \
    do {                                                                                                     \
        ck_assert(!(call));                                                                                  \
        ck_assert_msg(strstr(err.message, wanted), "\"%s\" lacks \"%s\"", err.message, wanted);              \
    } while (0)

/* Whether these bytes open, and every block of them loads. */
static bool is_whole(const void *bytes, size_t size)
{
    spk_image *read = spk_image_read_bytes(bytes, size, &err);
    bool whole = read && spk_image_check(read, &(spk_job){.threads = 1}, &err);
    spk_image_free(read);
    return whole;
}

START_TEST(the_summary_is_counted_from_the_tables)
{
    spk_image *read = spk_image_read_bytes(file.bytes.items, file.bytes.count, &err);
    const spk_summary *summary = spk_image_summary(read);
    ck_assert_str_eq(summary->name, "small");
    ck_assert(summary->populations == 3 && summary->cores == 2 && summary->chips == 2 &&
              summary->host_blocks == 1);
    ck_assert(summary->neurons == 5 && summary->messages == 10 && summary->off_chip_messages == 2);
    ck_assert(summary->synapses == 11 && summary->lower_bound == 1 && summary->binding == SPK_WORDS);
    const uint64_t used[] = {7, 9, 6, 8, 3, 3, 2}, available[] = {1536, 32768, 8192, 8192, 30, 64, 16};
    ck_assert_mem_eq(summary->used, used, sizeof used);
    ck_assert_mem_eq(summary->available, available, sizeof available);

    const spk_core_info *info = spk_image_core_info(read, HIDDEN_CORE);
    ck_assert(info->span_count == 1 && info->target_count == 2 && info->neuron_count == 2);
    ck_assert_mem_eq(info->spans, (&(spk_span){HIDDEN, 0, 1, 2}), sizeof(spk_span));
    ck_assert(info->targets[0] == HIDDEN_CORE && info->targets[1] == OUT_CORE);
    ck_assert(spk_image_core_info(read, HOST_BLOCK)->host);
    ck_assert_str_eq(spk_image_population(read, IN)->names[2], "\xc3\xa9");
    ck_assert(spk_image_population(read, OUT)->rank == 2 && spk_image_population(read, OUT)->shape[1] == 3);
    ck_assert(!spk_image_core_info(read, 3) && !spk_image_population(read, 3));
    spk_image_free(read);
}
END_TEST

START_TEST(full_tables_of_noise_come_back_exactly)
{
    small_block *block = &mapping->blocks[OUT_CORE];
    rng random = {1};
    block->core.word_count = SPK_MAX_WORDS;
    for (uint32_t i = 0; i < SPK_MAX_WORDS; i++)
        block->memory[i] = rng_next(&random);
    block->core.input_axon_count = SPK_MAX_INPUT_AXONS;
    for (uint32_t i = 0; i < SPK_MAX_INPUT_AXONS; i++)
        block->input_axons[i] =
            (spk_input_axon){rng_below(&random, SPK_MAX_WORDS), 1 + rng_below(&random, 256),
                             i % 300 < 100 ? 255 - i % 300 : 0, SPK_POP32};
    block->neurons[0].bias = -4096;
    block->neurons[1].bias = 4095;
    block->neurons[1].rate = 3e38F;
    block->neurons[2].rate = 0;

    spk_image *full = small_mapping_image(mapping, &err);
    spk_core *core = spk_image_load_core(full, OUT_CORE, &err);
    ck_assert_msg(core, "%s", err.message);
    ck_assert(core->chip == 1 && core->core == 5 && core->delay_bits == 4 && !core->host);
    ck_assert_mem_eq(core->memory, block->memory, SPK_MAX_WORDS * sizeof *core->memory);
    ck_assert_mem_eq(core->input_axons, block->input_axons, SPK_MAX_INPUT_AXONS * sizeof *core->input_axons);
    ck_assert_mem_eq(core->formats, block->formats, 2 * sizeof *core->formats);
    ck_assert_mem_eq(core->neurons, block->neurons, 3 * sizeof *core->neurons);
    spk_core_free(core);
    spk_image_free(full);
}
END_TEST

START_TEST(an_image_can_be_written_over_its_own_file)
{
    const char *path = scratch_path("own.spk");
    ck_assert(spk_image_write(image, path, &err));
    spk_image *read = spk_image_read(path, &err);
    ck_assert(spk_image_write(read, path, &err) && spk_image_verify(read, mapping->network, NULL, &err));
    size_t size;
    const char *written = file_content(path, &size);
    ck_assert_uint_eq(size, file.bytes.count);
    ck_assert_mem_eq(written, file.bytes.items, size);
    spk_image_free(read);
}
END_TEST

START_TEST(a_network_of_nothing_has_an_image)
{
    spk_network *nothing = spk_network_create(NULL, &err);
    spk_image *empty = image_create(nothing, NULL, 0, 0, &err);
    collected bytes = {0};
    ck_assert(image_finish(empty, &(mapping_facts){0}, &err) &&
              spk_image_write_bytes(empty, collect_into(&bytes), &err));
    ck_assert(is_whole(bytes.bytes.items, bytes.bytes.count) && exercise_image(empty, nothing));
    uint32_t index;
    assert_fails(spk_image_find_core(empty, 0, 0, &index, &err),
                 "there is no core 0:0; the image has no cores");
    assert_fails(spk_image_find_population(empty, "x", &index, &err), "the image has none");
    pool_free(&bytes.memory);
    spk_image_free(empty);
    spk_network_free(nothing);
}
END_TEST

START_TEST(lookups_give_an_index_or_the_valid_range)
{
    uint32_t index, place;
    ck_assert(spk_image_find_core(image, 1, 5, &index, &err) && index == OUT_CORE);
    ck_assert(spk_image_find_population(image, "out", &index, &err) && index == OUT);
    ck_assert(spk_image_find_neuron(image, OUT, 0, &index, &place, &err) && index == OUT_CORE && place == 2);
    ck_assert(spk_image_find_neuron(image, IN, 1, &index, &place, &err) && index == HOST_BLOCK && place == 1);
    assert_fails(spk_image_find_core(image, 1, 128, &index, &err),
                 "there is no core 1:128; chip 1 has the cores 5");
    assert_fails(spk_image_find_core(image, UINT32_MAX, 0, &index, &err), "the image has chips 0 to 1");
    assert_fails(spk_image_find_population(image, "Out", &index, &err),
                 "there is no population \"Out\"; the image has \"in\", \"hidden\", \"out\"");
    assert_fails(spk_image_find_neuron(image, OUT, 3, &index, &place, &err),
                 "there is no neuron 3 in \"out\", which has 0 to 2");
    assert_fails(spk_image_find_neuron(image, 3, 0, &index, &place, &err), "there is no population 3");
    assert_fails(spk_image_load_core(image, 3, &err), "index 3 is past the image's 3 cores and host blocks");
}
END_TEST

static void assert_json(const json_t *value, const char *wanted)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    for (char *quote = text; quote && (quote = strchr(quote, '"'));)
        *quote = '\'';
    ck_assert_pstr_eq(text, wanted);
    free(text);
}

static const json_t *element(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

START_TEST(the_json_has_every_table_and_keeps_names_as_text)
{
    collected text = {0};
    ck_assert(spk_image_write_json(image, collect_into(&text), NULL, &err));
    json_t *dump = json_loads(text.bytes.items, JSON_REJECT_DUPLICATES, NULL);
    const json_t *core = element(dump, "cores", HIDDEN_CORE);
    assert_json(element(core, "formats", 0),
                "{'id': 1, 'compression': 'dense', 'sign': 'mixed', 'weight_bits': 8, 'weight_exp': -1, "
                "'delay_bits': 0, 'index_bits': 6, 'skip_bits': 0, 'index_offset': 0, 'index_mult': 1}");
    assert_json(json_object_get(core, "memory"),
                "'4200010200000000420003fc00000000430005004d00000041009c0000000000'");
    assert_json(element(core, "input_axons", 2), "{'type': 'discrete', 'ptr': 3, 'length': 1, 'base': 2}");
    assert_json(element(core, "output_axons", 3), "{'type': 'discrete', 'chip': 1, 'core': 5, 'axon': 1}");
    assert_json(
        element(core, "profiles", 0),
        "{'threshold': 100, 'current_decay': 4095, 'voltage_decay': 0, 'refractory': 1, 'reset': 'soft'}");
    assert_json(
        element(element(dump, "cores", OUT_CORE), "neurons", 0),
        "{'population': 'out', 'neuron': 2, 'compartment': 1, 'profile': 0, 'bias': -5, 'bias_exp': 0, "
        "'first_axon': 0, 'axon_count': 1, 'atom': 3}");
    assert_json(element(dump, "host_inputs", 1),
                "{'population': 'in', 'neuron': 1, 'name': '\\'b\\'\\n', 'atom': 1, "
                "'axons': [{'type': 'pop16', 'chip': 0, 'core': 0, 'axon': 0}]}");
    json_decref(dump);
    pool_free(&text.memory);
}
END_TEST

START_TEST(every_flipped_bit_is_refused)
{
    ck_assert(is_whole(file.bytes.items, file.bytes.count));
    for (size_t bit = 0; bit < 8 * file.bytes.count; bit++) {
        uint8_t *byte = (uint8_t *)file.bytes.items + bit / 8;
        *byte ^= 1 << bit % 8;
        ck_assert_msg(!is_whole(file.bytes.items, file.bytes.count) && err.status == SPK_BAD_INPUT, "bit %zu",
                      bit);
        *byte ^= 1 << bit % 8;
    }
}
END_TEST

START_TEST(a_file_of_any_other_length_does_not_open)
{
    for (size_t size = 1; size < file.bytes.count; size++)
        assert_fails(spk_image_read_bytes(file.bytes.items, size, &err), "cut short");
    assert_fails(spk_image_read_bytes(file.bytes.items, file.bytes.count + 1, &err),
                 "1 bytes follow its last block");
    assert_fails(spk_image_read_bytes(NULL, 0, &err), "not a synpack image");
}
END_TEST

START_TEST(what_is_no_image_is_named_with_its_path)
{
    assert_fails(spk_image_read(scratch_text("net.json", "{}"), &err), "net.json: not a synpack image");
    assert_fails(spk_image_read(scratch_path("absent"), &err),
                 "absent: cannot read: No such file or directory");
    assert_fails(spk_image_read(scratch_path("."), &err), "cannot read: Is a directory");
    assert_fails(spk_image_read("/dev/null", &err), "/dev/null: is read in parts, so it must be a file");
    file.bytes.items[VERSION_AT] = 3;
    assert_fails(
        spk_image_read(scratch_bytes("later.spk", file.bytes.items, VERSION_AT + 4), &err),
        "later.spk: an image of format version 3 needs a later synpack; this one reads up to version 2");
}
END_TEST

START_TEST(a_damaged_block_spoils_no_other_and_is_never_copied)
{
    file.bytes.items[file.bytes.count - 1] ^= 1;
    const char *path = scratch_bytes("damaged.spk", file.bytes.items, file.bytes.count);
    spk_image *read = spk_image_read(path, &err);
    spk_core *core = spk_image_load_core(read, OUT_CORE, &err);
    ck_assert_ptr_nonnull(core);
    spk_core_free(core);
    const char *message = "damaged.spk: host block 0: damaged: the checksum is wrong";
    collected text = {0};
    assert_fails(spk_image_write_json(read, collect_into(&text), NULL, &err), message);
    assert_fails(spk_image_verify(read, mapping->network, NULL, &err), message);
    assert_fails(spk_image_write(read, scratch_text("copy.spk", "old"), &err), message);
    ck_assert_str_eq(file_content(scratch_path("copy.spk"), NULL), "old");
    ck_assert_int_eq(truncate(path, HEADER_BYTES), 0);
    assert_fails(spk_image_load_core(read, OUT_CORE, &err),
                 "core 1:5: the file was cut short after it was opened");
    pool_free(&text.memory);
    spk_image_free(read);
}
END_TEST

START_TEST(a_stream_must_have_its_declared_size)
{
    file.bytes.items[DIRECTORY_SIZE_AT]--;
    assert_fails(is_whole(file.bytes.items, file.bytes.count),
                 "the directory: damaged: not a zlib stream of the declared");
    file.bytes.items[DIRECTORY_SIZE_AT + 3] = 1; /* 16 MiB, which these few bytes may not ask for */
    assert_fails(is_whole(file.bytes.items, file.bytes.count), "the header is damaged");
}
END_TEST

START_TEST(what_would_shrink_past_a_readers_limit_is_stored_plain)
{
    enum { SIZE = 9 << 20 };
    stream packed;
    byte_reader in;
    const uint8_t *zeros = POOL_NEW(&file.memory, uint8_t, SIZE);
    ck_assert(stream_pack(&packed, zeros, SIZE, SIZE, &file.memory, &err) &&
              stream_is_within_limits(&packed));
    ck_assert(stream_unpack(&packed, packed.packed, &file.memory, &in, &err) &&
              memcmp(in.at, zeros, SIZE) == 0);
}
END_TEST

static bool reopens_whole(void)
{
    file.bytes.count = 0;
    ck_assert(spk_image_write_bytes(image, collect_into(&file), &err));
    return is_whole(file.bytes.items, file.bytes.count);
}

#define REFUSED(change, message)                                                                             \
    do {                                                                                                     \
        tear_down();                                                                                         \
        set_up();                                                                                            \
        change;                                                                                              \
        assert_fails(reopens_whole(), message);                                                              \
    } while (0)

START_TEST(a_directory_cannot_misreport_a_core)
{
#define INFO image->blocks[OUT_CORE].info
    REFUSED(INFO.usage.used[SPK_INPUT_AXONS]++,
            "core 1:5: damaged: its resources are not those in the directory");
    REFUSED(image->blocks[OUT_CORE].data.size = 1 << 22, "it makes no sense");
    REFUSED(INFO.messages++, "its messages are not");
    REFUSED(*(uint32_t *)INFO.targets = HIDDEN_CORE, "its targets are not");
    REFUSED(*(uint32_t *)INFO.targets = HOST_BLOCK, "the directory: damaged: it makes no sense near byte");
    REFUSED(INFO.usage.used[SPK_COMPARTMENTS]--, "core 1:5: holds 3 neurons, but has room for 2");
    REFUSED(image->populations[OUT].name = "in", "two populations are named \"in\"");
    REFUSED(image->populations[OUT].name = "\xff", "it makes no sense");
    REFUSED(image->populations[OUT].shape[0] = 1 << 28, "it makes no sense");
    REFUSED(image->populations[HIDDEN].shape[0] = 1 << 28,
            "268435462 neurons are over the limit of 268435456");
#undef INFO
}
END_TEST

/* Under the sanitizers this shows that nothing is indexed by a value that was not checked. */
START_TEST(wrong_tables_behind_right_checksums_are_safe)
{
    collected plain = {0};
    image_to_plain(image, &plain);
    int opened = 0, verified = 0;
    static const uint8_t changes[] = {1, 2, 4, 0x40, 0x80, 0xff};
    for (size_t i = 0; i < plain.bytes.count * COUNT_OF(changes); i++) {
        uint8_t *byte = (uint8_t *)plain.bytes.items + i / COUNT_OF(changes);
        *byte ^= changes[i % COUNT_OF(changes)];
        spk_image *changed = image_from_plain(plain.bytes.items, plain.bytes.count, &err);
        ck_assert(changed || err.status == SPK_BAD_INPUT);
        opened += changed != NULL;
        verified += changed && exercise_image(changed, mapping->network);
        spk_image_free(changed);
        *byte ^= changes[i % COUNT_OF(changes)];
    }
    /* Some bytes, such as rates and padding, do not change what an image computes. */
    ck_assert_int_gt(verified, 0);
    ck_assert_int_gt(opened, 2 * verified);
    pool_free(&plain.memory);
}
END_TEST

static bool refuse(void *context, const void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return false;
}

START_TEST(a_failed_write_is_reported)
{
    assert_fails(spk_image_write(image, "/dev/full", &err),
                 "/dev/full: cannot write: No space left on device");
    assert_fails(spk_image_write_bytes(image, (spk_sink){.write = refuse}, &err), "cannot write the output");
    assert_fails(spk_image_write_json(image, (spk_sink){.write = refuse}, NULL, &err),
                 "cannot write the output");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_summary_is_counted_from_the_tables);
    tcase_add_test(tests, full_tables_of_noise_come_back_exactly);
    tcase_add_test(tests, an_image_can_be_written_over_its_own_file);
    tcase_add_test(tests, a_network_of_nothing_has_an_image);
    tcase_add_test(tests, lookups_give_an_index_or_the_valid_range);
    tcase_add_test(tests, the_json_has_every_table_and_keeps_names_as_text);
    tcase_add_test(tests, every_flipped_bit_is_refused);
    tcase_add_test(tests, a_file_of_any_other_length_does_not_open);
    tcase_add_test(tests, what_is_no_image_is_named_with_its_path);
    tcase_add_test(tests, a_damaged_block_spoils_no_other_and_is_never_copied);
    tcase_add_test(tests, a_stream_must_have_its_declared_size);
    tcase_add_test(tests, what_would_shrink_past_a_readers_limit_is_stored_plain);
    tcase_add_test(tests, a_directory_cannot_misreport_a_core);
    tcase_add_test(tests, wrong_tables_behind_right_checksums_are_safe);
    tcase_add_test(tests, a_failed_write_is_reported);
}
