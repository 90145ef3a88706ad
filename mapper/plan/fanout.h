/* The lists of every source of rows: on which cores it has one, and how long that is. */
#ifndef MAPPER_PLAN_FANOUT_H
#define MAPPER_PLAN_FANOUT_H

#include "mapper/plan/plan.h"

enum { CORE_BITS = 20, WORDS_BITS = 11 };

typedef struct row_list {
    uint32_t core : CORE_BITS, words : WORDS_BITS, single : 1;
    /* Equal lists on a core have equal keys, and share an axon and their words. The key of a single synapse
     * has its axon's base in the low byte, and lists that differ only there share their words. */
    uint32_t key;
} row_list;

typedef struct row_source {
    const row_list *lists;
    uint32_t list_count;
    uint32_t neuron; /* across populations */
    /* Valid in the first source of a group: the group's size, and its type of axon. SPK_DISCRETE stands for
     * whatever type a lone neuron has. */
    uint16_t members;
    uint8_t type;
    uint8_t longest; /* of its lists, by list_words_to_expect */
    float rate;
    uint64_t likeness; /* neighbours in this order group with the least padding */
} row_source;

/* The sources on one core, or some of the host's. */
typedef struct sender {
    uint32_t core; /* NONE for the host */
    uint32_t first, count;
    /* Sources that may be regrouped, which come first; a kernel fixes the others' groups. */
    uint32_t free_count;
    uint32_t most_pop16; /* the most pop16 axons that it may have */
} sender;

/* One of zeros is empty. */
typedef struct fanout {
    pool memory;
    VEC(sender) senders;
    VEC(row_source) sources;
    uint32_t *source_place; /* by neuron across populations */
} fanout;

/* Every source starts out discrete, or in its pixel's group. The caller frees the pool, also after a failure.
 */
bool fanout_build(fanout *made, const plan *of, spk_error *err);

static inline const row_source *fanout_source(const fanout *of, uint32_t neuron)
{
    return &of->sources.items[of->source_place[neuron]];
}

/* A list that is too long for one axon takes several. */
static inline uint32_t list_axons(row_list list)
{
    return 1 + (list.words - 1U) / SPK_MAX_LIST_WORDS;
}

/* Joins lists into those of a group: one for each core, with the words of the longest. */
typedef struct list_union {
    uint32_t *place; /* by core: in `lists`, plus 1 */
    row_list *lists;
    uint32_t count;
} list_union;

static inline void union_add(list_union *all, const row_list *lists, uint32_t count)
{
    for (const row_list *list = lists; list < lists + count; list++) {
        uint32_t *place = &all->place[list->core];
        if (!*place) {
            all->lists[all->count] = *list;
            *place = ++all->count;
        } else if (all->lists[*place - 1].words < list->words) {
            all->lists[*place - 1].words = list->words;
        }
    }
}

/* Makes it ready for the next group. The lists stay until then; returns how many there are. */
static inline uint32_t union_finish(list_union *all)
{
    uint32_t count = all->count;
    for (all->count = 0; all->count < count; all->count++)
        all->place[all->lists[all->count].core] = 0;
    all->count = 0;
    return count;
}

static inline uint32_t union_of_group(list_union *all, const row_source *first)
{
    for (const row_source *member = first; member < first + first->members; member++)
        union_add(all, member->lists, member->list_count);
    return union_finish(all);
}

#endif
