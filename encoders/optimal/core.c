/* The optimal encoder on a core's lists: formats and decompositions are chosen once, and then each list tries
 * those decompositions that may save it a word. */
#include <assert.h>

#include "base/error.h"
#include "encoders/optimal/choose.h"
#include "encoders/optimal/estimate.h"
#include "encoders/optimal/optimal.h"
#include "encoders/optimal/trials.h"

enum {
    /* A cut may come in below its estimate by 1 / OPTIMISM, and by at most MOST_OPTIMISM bits. */
    OPTIMISM = 32,
    MOST_OPTIMISM = 16,
    /* A record starts as if its estimates had been right for so many bits. */
    TRUST_BITS = 1024,
    /* A list counts as at most 1 / WORST_MISS over its estimate. */
    WORST_MISS = 8,
    /* An estimate that is not tried counts as right, at 1 / IDLE_SHARE, so that a bad record heals. */
    IDLE_SHARE = 64,
    /* On one entry of up to FEW_SYNAPSES, another decomposition seldom saves more than 1 / LIKELY_SAVING. */
    FEW_SYNAPSES = 8,
    LIKELY_SAVING = 8,
    SPARED_FILLER_BITS = 8 /* what spares_synapses spends to save a filler */
};

/* The bits that a decomposition took with this core's formats, and its estimates with ideal ones. Their ratio
 * corrects later estimates. */
typedef struct track_record {
    uint64_t taken, estimated;
} track_record;

typedef struct core_encoder {
    list_trials trials;
    core_repertoire chosen;
    const core_survey *core;
    track_record records[MAX_RANKED]; /* by chosen decomposition */
    uint64_t plain_words;             /* the estimate without patches, for the last list that was estimated */
} core_encoder;

static void record_outcome(track_record *record, uint64_t estimated, uint64_t taken)
{
    record->taken += MIN(taken, estimated + estimated / WORST_MISS);
    record->estimated += estimated;
    /* Older lists fade, since they may be another layer's. */
    if (record->estimated > 32 * TRUST_BITS)
        *record = (track_record){record->taken / 2, record->estimated / 2};
}

/* Ranks the chosen decompositions that suit the list by their corrected estimates, and gives the raw ones.
 * Where padding leaves room for one without patches, that comes first. */
static void rank_chosen(core_encoder *encoder, synapse_list list, uint32_t *estimates,
                        decomposition_ranking *ranking)
{
    list_census counts;
    census_take(&counts, encoder->core->chip, &encoder->core->resort, list);
    ranking_start(ranking, MAX_RANKED);
    encoder->plain_words = UINT64_MAX;
    for (uint32_t i = 0; i < encoder->chosen.decomposition_count; i++) {
        decomposition how = encoder->chosen.decompositions[i];
        if (list.stride % how.stride || (estimates[i] = estimate_bits(&counts, how)) >= HOPELESS)
            continue;
        const track_record *record = &encoder->records[i];
        uint32_t bits =
            (uint32_t)(estimates[i] * (record->taken + TRUST_BITS) / (record->estimated + TRUST_BITS));
        if (how.split == UNSPLIT) {
            encoder->plain_words = MIN(encoder->plain_words, list_words(bits));
            bits = list_words(bits) <= encoder->trials.padded_words ? 0 : bits;
        }
        ranking_add(ranking, (ranked_decomposition){how, bits, i});
    }
}

/* In a padded or a short list, the decomposition of the list before usually gives the fewest words, with no
 * need for estimates. True if it did. One with patches is not repeated where padding may have room without
 * them. */
static bool repeat_last(core_encoder *encoder, synapse_list list)
{
    list_trials *trials = &encoder->trials;
    decomposition last = trials->best.how;
    bool promising = last.split == UNSPLIT
                         ? trials->padded_words || list.count <= FEW_SYNAPSES
                         : trials->padded_words && encoder->plain_words > trials->padded_words;
    if (!promising || !last.stride || list.stride % last.stride)
        return false;
    uint64_t bits = trials_run(trials, list, last), words = list_words(bits);
    return words <= MAX(trials->padded_words, 1) || (trials->best.count == 1 && list.count <= FEW_SYNAPSES &&
                                                     list_words(bits - bits / LIKELY_SAVING) == words);
}

/* Tries decompositions while one may still save a word. A padded list would lengthen its whole group, and so
 * is worth more trials. */
static void encode_list(core_encoder *encoder, synapse_list list)
{
    list_trials *trials = &encoder->trials;
    if (repeat_last(encoder, list))
        return;
    decomposition_ranking ranking;
    uint32_t estimates[MAX_RANKED];
    rank_chosen(encoder, list, estimates, &ranking);
    for (const ranked_decomposition *next = ranking.items; next < ranking.items + ranking.count; next++) {
        uint32_t estimate = estimates[next->tag];
        uint32_t margin =
            trials->padded_words ? next->bits / WORST_MISS : MIN(next->bits / OPTIMISM, MOST_OPTIMISM);
        bool spares_patches = next->how.split == UNSPLIT && trials->best.how.split != UNSPLIT &&
                              trials_size(trials, next->bits) == trials_size(trials, trials->best.bits);
        if (spares_patches ||
            trials_size(trials, next->bits - margin) < trials_size(trials, trials->best.bits))
            record_outcome(&encoder->records[next->tag], estimate, trials_run(trials, list, next->how));
        else
            record_outcome(&encoder->records[next->tag], estimate / IDLE_SHARE, estimate / IDLE_SHARE);
    }
    if (!trials->best.count)
        trials_run(trials, list, encoder->core->resort.how);
    assert(trials->best.count);
}

static bool encode_core(const core_survey *core, unsigned max_formats, pool *scratch, entry_sink sink)
{
    core_encoder encoder = {.core = core};
    list_trials *trials = &encoder.trials;
    if (!choose_formats(core, max_formats, scratch, &encoder.chosen))
        return false;
    palette *formats =
        palette_create(encoder.chosen.formats, encoder.chosen.format_count,
                       (size_t)core->longest * MAX(core->resort.digits.growth, MAX_REPEATS),
                       core->compartments, core->spares_synapses ? SPARED_FILLER_BITS : 0, scratch);
    if (!formats || !trials_start(trials, formats, &core->resort, core->longest, scratch))
        return false;
    for (size_t i = 0; i < core->count; i++) {
        trials->padded_words = core->lists[i].padded_with_previous
                                   ? trials_size(trials, trials->best.count ? trials->best.bits : 0)
                                   : 0;
        trials_reset(trials);
        if (core->lists[i].count)
            encode_list(&encoder, core->lists[i]);
        if (!sink.take(sink.context, trials->best.entries, trials->best.count))
            return false;
    }
    return true;
}

bool optimal_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, entry_sink sink,
                         spk_error *err)
{
    pool scratch = {0};
    core_survey core;
    bool done = survey_lists(choice, lists, count, &scratch, &core) || fail_memory(err);
    unsigned max_formats = choice.max_formats;
    if (done && !last_resort_for(core.needs, choice.chip, max_formats, &core.resort))
        done = fail_as(err, SPK_NO_FIT,
                       "weights from %d to %d need more than %u synapse format%s of up to %u bits",
                       core.needs.lowest, core.needs.highest, max_formats, max_formats == 1 ? "" : "s",
                       chip_widest_weight(choice.chip));
    if (done && !encode_core(&core, max_formats, &scratch, sink))
        done = fail_memory(err);
    pool_free(&scratch);
    return done;
}
