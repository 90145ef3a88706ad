#include "verify/ledger.h"

#include <stdlib.h>

const account *ledger_open(ledger *books, uint32_t core, const spk_core *tables)
{
    account *opened = &books->accounts[core];
    if (opened->cells)
        return opened;
    const uint32_t cell_count = tables->compartments << tables->delay_bits; /* the same for all cores */
    if (books->open.count == books->pages.count) {
        int64_t *page = POOL_NEW(&books->memory, int64_t, cell_count);
        if (!page || !VEC_PUSH(&books->memory, &books->pages, page))
            return NULL;
    }
    if (!VEC_PUSH(&books->memory, &books->open, core))
        return NULL;
    *opened = (account){.cells = books->pages.items[books->open.count - 1],
                        .cell_count = cell_count,
                        .compartment_bits = (uint32_t)__builtin_ctz(tables->compartments)};
    return opened;
}

static void move_cells_to_strays(ledger *books, uint32_t core)
{
    const account *own = &books->accounts[core];
    for (uint32_t cell = 0; cell < own->cell_count; cell++) {
        if (own->cells[cell] == 0)
            continue;
        posting left = {.home = home_at(core, cell % (1U << own->compartment_bits)),
                        .delay = cell >> own->compartment_bits,
                        .weight = own->cells[cell]};
        own->cells[cell] = 0;
        (void)VEC_PUSH(&books->memory, &books->strays, left);
    }
}

static int compare_postings(const void *a, const void *b)
{
    const posting *left = a, *right = b;
    if (left->home != right->home)
        return left->home < right->home ? -1 : 1;
    return (int)left->delay - (int)right->delay;
}

static posting first_imbalance(posting *postings, size_t count)
{
    qsort(postings, count, sizeof *postings, compare_postings);
    posting sum = postings[0];
    for (size_t i = 1; i < count; i++) {
        if (compare_postings(&sum, &postings[i]) == 0)
            sum.weight += postings[i].weight;
        else if (sum.weight == 0)
            sum = postings[i];
        else
            break;
    }
    return sum;
}

posting ledger_close(ledger *books)
{
    for (size_t i = 0; i < books->open.count; i++) {
        if (books->unsettled)
            move_cells_to_strays(books, books->open.items[i]);
        books->accounts[books->open.items[i]] = (account){0};
    }
    size_t strays = books->strays.count;
    books->open.count = books->strays.count = 0;
    books->unsettled = 0;
    return strays ? first_imbalance(books->strays.items, strays) : (posting){0};
}

int64_t ledger_expected_at(ledger *books, const verifier *check, uint32_t population_index, uint32_t neuron,
                           posting place)
{
    ledger_expect(books, check, population_index, neuron);
    int64_t sum = 0;
    for (size_t i = 0; i < books->strays.count; i++)
        if (compare_postings(&place, &books->strays.items[i]) == 0)
            sum -= books->strays.items[i].weight;
    books->strays.count = 0;
    return sum;
}
