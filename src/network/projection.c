/* Adding a projection. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/build.h"

typedef struct builder {
    pool memory;
    const spk_projection_spec *spec;
    const array_feed *feed;
    const population *from, *to;
    projection proj;
    uint64_t cost; /* towards MAX_NETWORK_WEIGHTS */
    uint32_t rank;
    uint64_t shape[4]; /* of its weights */
    field pre, post, weight;
    char weight_limit[64];
    uint32_t *next_edge; /* by source, while edges that came in another order are put in their rows */
} builder;

const field weight_range = {
    .name = "weights", .low = -SPK_MAX_WEIGHT, .high = SPK_MAX_WEIGHT, .scalable = true};
const field delay_range = {.name = "delays", .high = SPK_MAX_DELAY, .unit = " steps"};

static bool find_populations(builder *b, const spk_network *network, spk_error *err)
{
    if (!network_find_population(network, b->spec->from, &b->proj.from, err))
        return fail_within(err, "from: ");
    if (!network_find_population(network, b->spec->to, &b->proj.to, err))
        return fail_within(err, "to: ");
    b->from = &network->populations.items[b->proj.from];
    b->to = &network->populations.items[b->proj.to];
    if (b->to->host)
        return fail_input(err, "to: \"%s\" is a host population, which receives no projection", b->to->name);
    if (b->to->scale != 0)
        return fail_input(err,
                          "to: quantisation changed the unit of \"%s\", so the projections into it must be "
                          "quantised with it: give them all when the network is built",
                          b->to->name);
    return true;
}

static bool check_fields_suit_type(const spk_projection_spec *spec, spk_error *err)
{
    if (spec->rule)
        return fail_input(err, "rule: " ONLY_WHOLE);
    if (spec->type != SPK_PROJECTION_SPARSE && (spec->pre.type || spec->post.type))
        return fail_input(err, "%s: only a sparse projection has it", spec->pre.type ? "pre" : "post");
    bool shaped = spec->groups > 1 || spec->same_padding;
    for (size_t i = 0; i < 2; i++)
        shaped |= spec->stride[i] > 1 || spec->dilation[i] > 1 || spec->kernel[i] || spec->padding[2 * i] ||
                  spec->padding[2 * i + 1];
    if (spec->type != SPK_PROJECTION_CONV && shaped)
        return fail_input(err, "type: only a convolution has a kernel, stride, dilation, padding or groups");
    return true;
}

/* One of pre and post may be a single neuron, for every edge. */
static bool count_edges(builder *b, spk_error *err)
{
    const spk_projection_spec *spec = b->spec;
    if (!array_check(&spec->pre, "pre", err) || !array_check(&spec->post, "post", err))
        return false;
    b->shape[0] = array_count(spec->pre.rank ? &spec->pre : &spec->post);
    return true;
}

static bool find_shape(builder *b, spk_error *err)
{
    b->rank = 1;
    b->shape[0] = b->from->size;
    switch (b->spec->type) {
    case SPK_PROJECTION_DENSE:
        b->shape[b->rank++] = b->to->size;
        return true;
    case SPK_PROJECTION_SPARSE:
        return count_edges(b, err);
    case SPK_PROJECTION_ONE_TO_ONE:
        return b->from->size == b->to->size ||
               fail_input(err,
                          "to: one_to_one needs equal sizes, but \"%s\" has %u neurons and \"%s\" has %u",
                          b->from->name, b->from->size, b->to->name, b->to->size);
    case SPK_PROJECTION_CONV:
        b->rank = 4;
        return conv_prepare(&b->proj, b->spec, b->from, b->to, b->shape, err);
    }
    return fail_input(err, "type: %d is not an spk_projection_type", (int)b->spec->type);
}

static bool check_shape(const builder *b, const spk_array *array, const char *name, spk_error *err)
{
    static const char *const meanings[] = {[SPK_PROJECTION_DENSE] = "a row per source, a column per target",
                                           [SPK_PROJECTION_SPARSE] = "one per edge",
                                           [SPK_PROJECTION_ONE_TO_ONE] = "one per neuron",
                                           [SPK_PROJECTION_CONV] = "like the kernel"};
    if (array->type == SPK_ABSENT)
        return true;
    if (!array_check(array, name, err))
        return false;
    if (array->rank == 0 || array_has_shape(array, b->rank, b->shape) ||
        (b->proj.type == SPK_PROJECTION_ONE_TO_ONE && array_covers(array, b->to)))
        return true;
    bool transposed = b->rank == 2 && array_has_shape(array, 2, (uint64_t[]){b->shape[1], b->shape[0]});
    return fail_input(err, "%s: has shape %s, but needs %s: %s%s", name,
                      format_shape(array->rank, array->shape).text, format_shape(b->rank, b->shape).text,
                      meanings[b->proj.type], transposed ? "; transpose it" : "");
}

static bool check_size(builder *b, const spk_network *network, uint64_t earlier_weights, spk_error *err)
{
    uint64_t count = shape_count(b->rank, b->shape);
    if (count > MAX_PROJECTION_WEIGHTS)
        return fail_input(err, "weights: %s is over the limit of %d weights in a projection",
                          format_shape(b->rank, b->shape).text, MAX_PROJECTION_WEIGHTS);
    b->proj.weight_count = (uint32_t)count;
    b->cost = b->proj.type == SPK_PROJECTION_SPARSE ? MAX(count, b->from->size) : count;
    if (b->cost > MAX_NETWORK_WEIGHTS - earlier_weights)
        return fail_input(err, "weights: they take the network over the limit of %" PRIu64,
                          MAX_NETWORK_WEIGHTS);
    if (network->projections.count == MAX_PROJECTIONS)
        return fail_input(err, "weights: they take the network over the limit of %d projections",
                          MAX_PROJECTIONS);
    return true;
}

static bool set_ranges(builder *b, spk_error *err)
{
    int exponent = b->spec->weight_exp;
    if (exponent < -MAX_WEIGHT_EXP || exponent > MAX_WEIGHT_EXP)
        return fail_input(err, "weight_exp: %d is outside -%d to %d", exponent, MAX_WEIGHT_EXP,
                          MAX_WEIGHT_EXP);
    b->pre = (field){
        .name = "pre", .high = (int32_t)b->from->size - 1, .limit = "the source population's limit of"};
    b->post = (field){
        .name = "post", .high = (int32_t)b->to->size - 1, .limit = "the target population's limit of"};
    b->weight = weight_range;
    b->weight.low = -(exponent < 0 ? SPK_MAX_WEIGHT << -exponent : SPK_MAX_WEIGHT >> exponent);
    b->weight.high = -b->weight.low + (exponent < 0 ? (1 << -exponent) - 1 : 0);
    snprintf(b->weight_limit, sizeof b->weight_limit, "the chip's limit, which at weight_exp %d is",
             exponent);
    b->weight.limit = exponent ? b->weight_limit : NULL;
    return true;
}

static bool find_row_starts(builder *b, spk_error *err)
{
    projection *proj = &b->proj;
    uint32_t *starts = proj->row_start = POOL_NEW(&b->memory, uint32_t, b->from->size + 1);
    proj->post = POOL_NEW(&b->memory, uint32_t, proj->weight_count);
    if (!starts || !proj->post)
        return fail_memory(err);
    int32_t pre[ARRAY_BLOCK], previous = 0;
    bool sorted = true;
    for (size_t first = 0; first < proj->weight_count; first += ARRAY_BLOCK) {
        size_t count = MIN(ARRAY_BLOCK, proj->weight_count - first);
        if (!array_read_fed(b->feed, &b->spec->pre, &b->pre, first, count, pre, err))
            return false;
        for (size_t i = 0, run_start = 0; i < count; run_start = i) {
            sorted &= pre[i] >= previous;
            for (previous = pre[i]; i < count && pre[i] == previous;)
                i++;
            starts[previous + 1] += (uint32_t)(i - run_start);
        }
    }
    for (uint32_t source = 0; source < b->from->size; source++)
        starts[source + 1] += starts[source];
    if (sorted)
        return true;
    b->next_edge = POOL_NEW(&b->memory, uint32_t, b->from->size);
    if (!b->next_edge)
        return fail_memory(err);
    memcpy(b->next_edge, starts, b->from->size * sizeof *starts);
    return true;
}

/* Narrows a block of checked values into their places: those in `places`, or in order from `first`. */
#define STORE_BLOCK(type, target, values, count, first, places)                                              \
    do {                                                                                                     \
        type *restrict stored = (target); /* NOLINT(bugprone-macro-parentheses) */                           \
        if (places)                                                                                          \
            for (size_t i = 0; i < (count); i++)                                                             \
                stored[(places)[i]] = (type)(values)[i];                                                     \
        else                                                                                                 \
            for (size_t i = 0; i < (count); i++)                                                             \
                stored[(first) + i] = (type)(values)[i];                                                     \
    } while (0)

static bool fill_block(builder *b, size_t first, size_t count, spk_error *err)
{
    const spk_projection_spec *spec = b->spec;
    int32_t values[ARRAY_BLOCK];
    uint32_t scattered[ARRAY_BLOCK], *places = b->next_edge ? scattered : NULL;
    if (places) {
        if (!array_read_fed(b->feed, &spec->pre, &b->pre, first, count, values, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if ((places[i] = b->next_edge[values[i]]++) >= b->proj.row_start[values[i] + 1])
                return fail_input(err, "pre: changed while it was read");
    }
    if (b->proj.post) {
        if (!array_read_fed(b->feed, &spec->post, &b->post, first, count, values, err))
            return false;
        STORE_BLOCK(uint32_t, b->proj.post, values, count, first, places);
    }
    if (b->proj.delays) {
        if (!array_read_fed(b->feed, &spec->delays, &delay_range, first, count, values, err))
            return false;
        STORE_BLOCK(uint8_t, b->proj.delays, values, count, first, places);
    }
    if (!array_read_fed(b->feed, &spec->weights, &b->weight, first, count, values, err))
        return false;
    if (spec->weight_exp) {
        int32_t factor = 1 << MAX(spec->weight_exp, 0), shift = MAX(-spec->weight_exp, 0);
        for (size_t i = 0; i < count; i++)
            values[i] = values[i] * factor >> shift;
    }
    STORE_BLOCK(int16_t, b->proj.weights, values, count, first, places);
    return true;
}

static void condense_delays(builder *b)
{
    const uint8_t *delays = b->proj.delays;
    uint8_t least = UINT8_MAX, most = 0;
    for (size_t i = 0, count = b->proj.weight_count; i < count; i++) {
        least = MIN(least, delays[i]);
        most = MAX(most, delays[i]);
    }
    b->proj.max_delay = most;
    if (least >= most) {
        pool_release(&b->memory, b->proj.delays);
        b->proj.delays = NULL;
    }
}

static bool fill_projection(builder *b, spk_error *err)
{
    projection *proj = &b->proj;
    const spk_array *delays = &b->spec->delays;
    if (delays->type != SPK_ABSENT && delays->rank == 0) {
        int32_t delay;
        if (!array_read(delays, &delay_range, 0, 1, &delay, err))
            return false;
        proj->max_delay = (uint8_t)delay;
    } else if (delays->type != SPK_ABSENT) {
        proj->delays = POOL_NEW(&b->memory, uint8_t, proj->weight_count);
    }
    proj->weights = POOL_NEW(&b->memory, int16_t, proj->weight_count);
    if (b->memory.failed)
        return fail_memory(err);
    for (size_t first = 0; first < proj->weight_count; first += ARRAY_BLOCK)
        if (!fill_block(b, first, MIN(ARRAY_BLOCK, proj->weight_count - first), err))
            return false;
    if (proj->delays)
        condense_delays(b);
    pool_release(&b->memory, b->next_edge);
    return true;
}

static bool check_outline(builder *b, const spk_network *network, uint64_t earlier_weights, spk_error *err)
{
    const spk_projection_spec *spec = b->spec;
    b->proj.type = spec->type;
    return find_populations(b, network, err) && check_fields_suit_type(spec, err) &&
           array_check(&spec->weights, "weights", err) && find_shape(b, err) &&
           check_shape(b, &spec->pre, "pre", err) && check_shape(b, &spec->post, "post", err) &&
           check_shape(b, &spec->weights, "weights", err) && check_shape(b, &spec->delays, "delays", err) &&
           check_size(b, network, earlier_weights, err);
}

bool network_weigh_projection(const spk_network *network, const spk_projection_spec *spec, uint64_t *total,
                              projection_outline *outline, spk_error *err)
{
    builder b = {.spec = spec};
    bool sound = check_outline(&b, network, *total, err);
    *total += b.cost;
    if (outline) {
        *outline = (projection_outline){.from = b.from, .to = b.to, .rank = b.rank};
        memcpy(outline->shape, b.shape, sizeof b.shape);
    }
    return sound;
}

bool network_add_projection(spk_network *network, const spk_projection_spec *spec, const array_feed *feed,
                            spk_error *err)
{
    builder b = {.spec = spec, .feed = feed};
    bool built = check_outline(&b, network, network->weight_count, err) && set_ranges(&b, err) &&
                 (spec->type != SPK_PROJECTION_SPARSE || find_row_starts(&b, err)) &&
                 fill_projection(&b, err) &&
                 (VEC_PUSH(&network->memory, &network->projections, b.proj) || fail_memory(err));
    if (built) {
        network->weight_count += b.cost;
        pool_adopt(&network->memory, &b.memory);
    }
    if (built && spec->type == SPK_PROJECTION_CONV) {
        conv_expand_shape(&network->populations.items[b.proj.from]);
        conv_expand_shape(&network->populations.items[b.proj.to]);
    }
    pool_free(&b.memory);
    return built;
}

bool spk_network_add_projection(spk_network *network, const spk_projection_spec *spec, spk_error *err)
{
    return network_add_projection(network, spec, NULL, err);
}
