/* Judges the placement in each image: beside its cores placed in order, and beside the best that simulated
 * annealing makes of it. Shares no code with the mapper. Exits with 1 if annealing saves 5% of the hops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

enum { SITES = SPK_CORES_PER_CHIP, SWAPS = 300000 };

typedef struct messages_between {
    uint32_t from, to; /* cores, by their index in the image */
    double messages;   /* per step */
} messages_between;

typedef struct placed_core {
    uint32_t index;
    uint64_t first_neuron; /* the population, then the neuron */
} placed_core;

typedef struct board {
    uint32_t core_count, chips;
    uint32_t *site, *core_at;
    placed_core *cores;
    messages_between *flows;
    size_t flow_count;
} board;

typedef struct traffic {
    double messages, crossing, hops;
} traffic;

static void *resize(void *block, size_t count, size_t size)
{
    block = reallocarray(block, count + 1, size);
    if (!block) {
        perror("placement");
        exit(2);
    }
    return block;
}

static void give_up(const spk_error *err)
{
    (void)fprintf(stderr, "placement: %s\n", err->message);
    exit(2);
}

static int hops_between(uint32_t a, uint32_t b)
{
    return abs((int)(a % SITES / 16) - (int)(b % SITES / 16)) + abs((int)(a % 16 / 4) - (int)(b % 16 / 4));
}

/* `sent` is per core, and holds zeros before and after. */
static void read_core(board *b, const spk_core *core, uint32_t index, double *sent)
{
    b->cores[index] = (placed_core){index, UINT64_MAX};
    for (const spk_neuron *n = core->neurons; n < core->neurons + core->neuron_count; n++) {
        uint64_t name = (uint64_t)n->population << 32 | n->neuron;
        if (name < b->cores[index].first_neuron)
            b->cores[index].first_neuron = name;
        for (uint32_t a = n->first_axon; a < n->first_axon + n->axon_count; a++)
            sent[b->core_at[core->output_axons[a].chip * SITES + core->output_axons[a].core]] += n->rate;
    }
    b->flows = resize(b->flows, b->flow_count + core->output_axon_count, sizeof *b->flows);
    for (uint32_t a = 0; a < core->output_axon_count; a++) {
        uint32_t to = b->core_at[core->output_axons[a].chip * SITES + core->output_axons[a].core];
        if (sent[to] > 0)
            b->flows[b->flow_count++] = (messages_between){index, to, sent[to]};
        sent[to] = 0;
    }
}

static board read_board(const spk_image *image)
{
    const spk_chip *chip = spk_image_summary(image)->chip, *usual = spk_chip_default();
    if (chip->mesh_width != usual->mesh_width || chip->mesh_height != usual->mesh_height ||
        chip->cores_per_tile != usual->cores_per_tile || chip->dead_core_count) {
        (void)fputs("the peers know only the default mesh, without dead cores\n", stderr);
        exit(2);
    }
    board b = {.core_count = spk_image_summary(image)->cores};
    b.chips = b.core_count ? spk_image_core_info(image, b.core_count - 1)->chip + 1 : 0;
    b.site = resize(NULL, b.core_count, sizeof *b.site);
    b.cores = resize(NULL, b.core_count, sizeof *b.cores);
    b.core_at = resize(NULL, (size_t)b.chips * SITES, sizeof *b.core_at);
    double *sent = resize(NULL, b.core_count, sizeof *sent);
    for (uint32_t i = 0; i < b.core_count; i++) {
        b.site[i] = spk_image_core_info(image, i)->chip * SITES + spk_image_core_info(image, i)->core;
        b.core_at[b.site[i]] = i;
        sent[i] = 0;
    }
    for (uint32_t i = 0; i < b.core_count; i++) {
        spk_error err;
        spk_core *core = spk_image_load_core(image, i, &err);
        if (!core)
            give_up(&err);
        read_core(&b, core, i, sent);
        spk_core_free(core);
    }
    free(sent);
    return b;
}

static traffic measure(const board *b)
{
    traffic total = {0};
    for (size_t i = 0; i < b->flow_count; i++) {
        uint32_t from = b->site[b->flows[i].from], to = b->site[b->flows[i].to];
        total.messages += b->flows[i].messages;
        if (from / SITES != to / SITES)
            total.crossing += b->flows[i].messages;
        else
            total.hops += b->flows[i].messages * hops_between(from, to);
    }
    return total;
}

/* weight[a][b] is the traffic, both ways, between the cores that start on sites a and b. Returns the most
 * hops that were saved at any time. */
static double anneal(double weight[SITES][SITES], double temperature, double last_temperature)
{
    double hops[SITES][SITES], change = 0, best = 0; /* from each site to each core */
    uint32_t site[SITES];
    for (uint32_t a = 0; a < SITES; a++) {
        site[a] = a;
        for (uint32_t c = 0; c < SITES; c++)
            hops[a][c] = hops_between(a, c);
    }
    unsigned short seed[3] = {1, 2, 3};
    double cooling = pow(last_temperature / temperature, 1.0 / SWAPS);
    for (int swap = 0; swap < SWAPS; swap++, temperature *= cooling) {
        uint32_t a = (uint32_t)(erand48(seed) * SITES), b = (uint32_t)(erand48(seed) * SITES);
        uint32_t from = site[a], to = site[b];
        double loss = 2 * weight[a][b] * hops[from][b];
        for (uint32_t c = 0; c < SITES; c++)
            loss += (weight[a][c] - weight[b][c]) * (hops[to][c] - hops[from][c]);
        if (loss > 0 && erand48(seed) >= exp(-loss / temperature))
            continue;
        site[a] = to;
        site[b] = from;
        for (uint32_t s = 0; s < SITES; s++) {
            double to_a = hops[s][a];
            hops[s][a] = hops[s][b];
            hops[s][b] = to_a;
        }
        change += loss;
        best = fmin(best, change);
    }
    return -best;
}

/* Each chip gets a hot run, a warm one and a cool one, and the best counts. */
static double hops_saved_by_annealing(const board *b)
{
    static const double heats[] = {1, 0.25, 0.06};
    double saved = 0;
    size_t next = 0;
    for (uint32_t chip = 0; chip < b->chips; chip++) {
        double weight[SITES][SITES] = {0}, per_site = 0, best = 0;
        for (; next < b->flow_count && b->site[b->flows[next].from] / SITES == chip; next++) {
            uint32_t from = b->site[b->flows[next].from], to = b->site[b->flows[next].to];
            if (to / SITES != chip || to == from)
                continue;
            weight[to % SITES][from % SITES] = weight[from % SITES][to % SITES] += b->flows[next].messages;
            per_site += 2 * b->flows[next].messages / fmin(SITES, b->core_count);
        }
        for (size_t i = 0; per_site > 0 && i < sizeof heats / sizeof *heats; i++)
            best = fmax(best, anneal(weight, heats[i] * per_site, 0.005 * per_site));
        saved += best;
    }
    return saved;
}

static int by_first_neuron(const void *left, const void *right)
{
    const placed_core *a = left, *b = right;
    if (a->first_neuron != b->first_neuron)
        return a->first_neuron < b->first_neuron ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static double percent(double share, double whole)
{
    return whole > 0 ? 100 * share / whole : 0;
}

static bool judge(const char *path)
{
    spk_error err;
    spk_image *image = spk_image_read(path, &err);
    if (!image)
        give_up(&err);
    board b = read_board(image);
    spk_image_free(image);
    traffic ours = measure(&b);
    double saved = hops_saved_by_annealing(&b);
    qsort(b.cores, b.core_count, sizeof *b.cores, by_first_neuron);
    for (uint32_t i = 0; i < b.core_count; i++)
        b.site[b.cores[i].index] = i;
    traffic in_order = measure(&b);
    (void)printf("| %s | %u | %.0f | %.0f | %.0f | %.1f%% | %.1f%% | %.1f%% |\n", basename(path),
                 b.core_count, in_order.hops, ours.hops, ours.hops - saved, percent(saved, ours.hops),
                 percent(in_order.crossing, ours.messages), percent(ours.crossing, ours.messages));
    free(b.site);
    free(b.core_at);
    free(b.cores);
    free(b.flows);
    return percent(saved, ours.hops) < 5;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: placement IMAGE...\n", stderr);
        return 2;
    }
    (void)puts(
        "| image | cores | hops, in order | hops, ours | hops, annealed | saved | between chips, in order "
        "| between chips, ours |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    bool met = true;
    for (int i = 1; i < argc; i++)
        met &= judge(argv[i]);
    return !met;
}
