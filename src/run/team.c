#include "run/team.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/numbers.h"

#define DISBANDED UINT64_MAX

/* A waiting thread spins, then offers its processor to others, then sleeps. It stays awake for long enough to
 * bridge the gap between two steps. */
static const double SPIN_SECONDS = 10e-6, AWAKE_SECONDS = 200e-6;
/* A wait this much longer than the leader's own work means that a helper lost its processor. The leader then
 * works alone for some multiple of the wait, which bounds what a busy machine can cost. */
static const double STALL_SECONDS = 500e-6, STALL_TO_WORK = 2, ALONE_TO_STALL = 20, MAX_ALONE_SECONDS = 1;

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
    uint32_t size;
    atomic_uint joined;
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
    double start = omp_get_wtime();
    while (omp_get_wtime() < start + AWAKE_SECONDS) {
        if (number->value >= least)
            return;
        if (omp_get_wtime() > start + SPIN_SECONDS)
            sched_yield();
    }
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

static void *help(void *context)
{
    team *crew = context;
    uint32_t first = ++crew->joined * crew->chip->shard_count / crew->size;
    for (uint64_t round = 0;;) {
        wait_for(&crew->round, round + 1);
        round = crew->round.value;
        if (round == DISBANDED)
            return NULL;
        take_shards(crew, round, first);
    }
}

bool team_is_stalled(const machine *chip)
{
    return omp_get_wtime() < chip->alone_until;
}

static void note_wait(machine *chip, double since, double own_work)
{
    double now = omp_get_wtime(), wait = now - since;
    if (wait > STALL_SECONDS + STALL_TO_WORK * own_work)
        chip->alone_until = MAX(chip->alone_until, now) + MIN(ALONE_TO_STALL * wait, MAX_ALONE_SECONDS);
}

void team_run_step(team *crew, machine *chip)
{
    if (!crew || team_is_stalled(chip)) {
        for (uint32_t s = 0; s < chip->shard_count; s++)
            machine_run_shard(chip, s);
        return;
    }
    double start = omp_get_wtime();
    uint64_t round = ++crew->round.value;
    wake_sleepers(&crew->round);
    take_shards(crew, round, 0);
    double idle_from = omp_get_wtime();
    wait_for(&crew->finished_shards, round * chip->shard_count);
    note_wait(chip, idle_from, idle_from - start);
}

bool team_work(machine *chip, int threads, bool (*lead)(team *crew, void *context), void *context)
{
    team crew = {.round = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
                 .finished_shards = {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER},
                 .chip = chip,
                 .size = (uint32_t)threads};
    pthread_t helpers[MAX_SHARDS];
    int started = 0;
    while (started < threads - 1 && pthread_create(&helpers[started], NULL, help, &crew) == 0)
        started++;
    bool result = lead(&crew, context);
    double idle_from = omp_get_wtime();
    crew.round.value = DISBANDED;
    wake_sleepers(&crew.round);
    while (started)
        pthread_join(helpers[--started], NULL);
    note_wait(chip, idle_from, 0);
    return result;
}
