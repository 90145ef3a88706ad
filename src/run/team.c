#include "run/team.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

#define DISBANDED UINT64_MAX

/* Long enough to bridge the gap between two steps, and short against a scheduler's time slice. */
static const double SPIN_SECONDS = 100e-6;
/* A wait this much longer than the leader's own work means that a helper lost its processor. The leader then
 * works alone for some multiple of the wait, which bounds what a busy machine can cost. */
static const double STALL_SECONDS = 500e-6, STALL_TO_WORK = 2, ALONE_TO_STALL = 20;

/* A number that only rises, and that threads can wait for. */
typedef struct counter {
    alignas(CACHE_LINE) _Atomic uint64_t value;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t risen;
} counter;

struct team {
    counter round, finished_shards;
    struct {
        alignas(CACHE_LINE) _Atomic uint64_t round;
    } taken[MAX_SHARDS];
    machine *chip;
    double alone_until;
};

static void wake_sleepers(counter *number)
{
    if (number->sleepers == 0)
        return;
    pthread_mutex_lock(&number->lock);
    pthread_cond_broadcast(&number->risen);
    pthread_mutex_unlock(&number->lock);
}

static void wait_for(counter *number, uint64_t least)
{
    for (double until = omp_get_wtime() + SPIN_SECONDS; omp_get_wtime() < until;)
        if (number->value >= least)
            return;
    pthread_mutex_lock(&number->lock);
    number->sleepers++;
    while (number->value < least)
        pthread_cond_wait(&number->risen, &number->lock);
    number->sleepers--;
    pthread_mutex_unlock(&number->lock);
}

/* A thread starts at the same shard in each round, whose data its cache still holds. */
static void take_shards(team *crew, uint64_t round, uint32_t first)
{
    uint32_t count = crew->chip->shard_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (first + i) % count;
        uint64_t before = round - 1;
        if (crew->taken[index].round != before ||
            !atomic_compare_exchange_strong(&crew->taken[index].round, &before, round))
            continue;
        machine_run_shard(crew->chip, index);
        if (++crew->finished_shards.value == round * count)
            wake_sleepers(&crew->finished_shards);
    }
}

static void help(team *crew, uint32_t first)
{
    for (uint64_t round = 0;;) {
        wait_for(&crew->round, round + 1);
        round = crew->round.value;
        if (round == DISBANDED)
            return;
        take_shards(crew, round, first);
    }
}

void team_run_step(team *crew, machine *chip)
{
    double start = crew ? omp_get_wtime() : 0;
    if (!crew || start < crew->alone_until) {
        for (uint32_t s = 0; s < chip->shard_count; s++)
            machine_run_shard(chip, s);
        return;
    }
    uint64_t round = ++crew->round.value;
    wake_sleepers(&crew->round);
    take_shards(crew, round, 0);
    double idle_from = omp_get_wtime();
    wait_for(&crew->finished_shards, round * chip->shard_count);
    double end = omp_get_wtime(), wait = end - idle_from;
    if (wait > STALL_SECONDS + STALL_TO_WORK * (idle_from - start))
        crew->alone_until = end + ALONE_TO_STALL * wait;
}

bool team_work(machine *chip, int threads, bool (*lead)(team *crew, void *context), void *context)
{
    team crew = {.round = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
                 .finished_shards = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
                 .chip = chip};
    bool result = false;
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0) {
        result = lead(&crew, context);
        crew.round.value = DISBANDED;
        wake_sleepers(&crew.round);
    } else {
        help(&crew, (uint32_t)(omp_get_thread_num() * chip->shard_count / omp_get_num_threads()));
    }
    return result;
}
