#include "verify/synapses.h"

#include "base/job.h"
#include "verify/spike.h"

typedef struct batch {
    const verifier *check;
    pool memory;
    uint32_t first, end; /* its senders */
    uint32_t *needed_by; /* by core: `first` + 1 of the last batch that sends to it */
    uint32_t *targets;   /* the cores that this one sends to */
    uint32_t target_count;
    resident_core **residents; /* by core */
    follower *followers;       /* by worker */
} batch;

static size_t unpacked_bytes(const spk_core_info *info)
{
    const uint32_t *used = info->usage.used;
    return sizeof(resident_core) + info->usage.available[SPK_COMPARTMENTS] +
           used[SPK_WORDS] * sizeof(uint64_t) + used[SPK_INPUT_AXONS] * sizeof(spk_input_axon) +
           used[SPK_OUTPUT_SLOTS] * sizeof(spk_output_axon) + info->neuron_count * sizeof(spk_neuron);
}

/* Takes the next senders, at least one, and frees the cores that none of them sends to. */
static void choose_batch(batch *work)
{
    const spk_image *image = work->check->image;
    work->first = work->end;
    work->target_count = 0;
    size_t bytes = 0;
    do {
        const spk_core_info *sender = &image->blocks[work->end++].info;
        for (uint32_t i = 0; i < sender->target_count; i++) {
            uint32_t target = sender->targets[i];
            if (work->needed_by[target] == work->first + 1)
                continue;
            work->needed_by[target] = work->first + 1;
            work->targets[work->target_count++] = target;
            bytes += unpacked_bytes(&image->blocks[target].info);
        }
    } while (work->end < image_block_count(image) && bytes < work->check->resident_bytes);

    for (uint32_t core = 0; core < image->summary.cores; core++) {
        if (work->needed_by[core] != work->first + 1) {
            resident_free(work->residents[core]);
            work->residents[core] = NULL;
        }
    }
}

static bool load_target(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    batch *work = context;
    uint32_t core = work->targets[index];
    if (!work->residents[core])
        work->residents[core] = resident_load(work->check->image, core, err);
    return work->residents[core] != NULL;
}

static bool fire_sender(void *context, size_t offset, int worker, spk_error *err)
{
    batch *work = context;
    const spk_image *image = work->check->image;
    uint32_t index = work->first + (uint32_t)offset;
    const resident_core *at_hand = index < image->summary.cores ? work->residents[index] : NULL;
    spk_core *loaded = at_hand ? NULL : spk_image_load_core(image, index, err);
    const spk_core *sender = at_hand ? at_hand->tables : loaded;
    bool same = sender != NULL;
    for (uint32_t i = 0; same && i < sender->neuron_count; i++)
        same = verify_spike(&work->followers[worker], sender, &sender->neurons[i], err);
    spk_core_free(loaded);
    return same;
}

/* Both steps of each batch report as one stage, which counts senders. */
static bool report_loading(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    const batch *work = context;
    return job_report(work->check->job, stage, work->first, image_block_count(work->check->image), NULL);
}

static bool report_firing(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)total;
    const batch *work = context;
    return job_report(work->check->job, stage, work->first + done, image_block_count(work->check->image),
                      NULL);
}

static bool run_batches(batch *work, int threads, spk_error *err)
{
    const char *stage = "verify synapses";
    spk_job loading = {threads, report_loading, work}, firing = {threads, report_firing, work};
    while (work->end < image_block_count(work->check->image)) {
        choose_batch(work);
        if (!job_for_each(&loading, stage, work->target_count, load_target, work, err) ||
            !job_for_each(&firing, stage, work->end - work->first, fire_sender, work, err))
            return false;
    }
    return true;
}

bool verify_synapses(const verifier *check, spk_error *err)
{
    uint32_t cores = check->image->summary.cores;
    int threads = job_threads(check->job);
    batch work = {.check = check};
    work.needed_by = POOL_NEW(&work.memory, uint32_t, cores);
    work.targets = POOL_NEW(&work.memory, uint32_t, cores);
    work.residents = POOL_NEW(&work.memory, resident_core *, cores);
    work.followers = POOL_NEW(&work.memory, follower, threads);
    for (int i = 0; work.followers && i < threads; i++) {
        work.followers[i].check = check;
        work.followers[i].residents = work.residents;
        work.followers[i].books.accounts = POOL_NEW(&work.memory, account, cores);
    }
    bool same = work.memory.failed ? fail_memory(err) : run_batches(&work, threads, err);
    for (uint32_t core = 0; work.residents && core < cores; core++)
        resident_free(work.residents[core]);
    for (int i = 0; work.followers && i < threads; i++)
        pool_free(&work.followers[i].books.memory);
    pool_free(&work.memory);
    return same;
}
