/* Connection tables. The first byte picks the options, and a table of neurons may follow a form feed. */
#include <stdlib.h>
#include <string.h>

#include <synpack/read.h>

#include "fuzzer.h"
#include "support/scratch.h"

static const char *const samples[] = {
    "@pre,post,weight,delay\na,b,5,2\nb,c,-7,0\n",
    "\x02# columns = ['i', 'j', 'delay', 'weight']\n0.0\t1.0\t2.0\t50.0\n",
    "\x11source;target;w;kind\n1;2;2.000;x\n2;1;0,5;y\n\fid,threshold\n1,5\n2,7\n",
    "\x04,a,b\na,0,4\nb,,1\n",
    "\0040 1 2\n3 4 5\n6 7 8\n",
    "\x08%%MatrixMarket matrix coordinate integer general\n3 3 2\n1 2 4\n3 1 -6\n",
    "\x14%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n\fid,kind\n0,x\n1,y\n",
};

/* Starts from a sound table now and then, so that no corpus is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const char *sound = samples[seed / 64 % COUNT_OF(samples)];
    if (seed % 64 == 0 && strlen(sound) <= max_size) {
        size = strlen(sound);
        memcpy(data, sound, size);
    }
    return mutate_text(data, size, max_size, seed);
}

static spk_read_options options_of(uint8_t bits)
{
    static const char *const values[] = {"x", "1", NULL};
    spk_read_options options = {.quantise = bits & 1, .dt = bits & 2 ? 0.5 : 0};
    spk_table_options *table = &options.table;
    table->matrix = (spk_matrix)((bits >> 2 & 3) % 3);
    if (bits & 16)
        table->inhibitory = (spk_row_choice){"kind", values};
    switch (bits >> 5) {
    case 1:
        table->header = SPK_HEADER_YES;
        table->source = "2";
        table->target = "1";
        break;
    case 3:
        table->header = SPK_HEADER_NO;
        table->ignored = values;
        break;
    case 4:
        table->undirected = table->only = (spk_row_choice){"1", values};
        break;
    case 5:
        table->decimal_mark = ',';
        break;
    default:
        table->exact_names = bits >> 5 == 6;
    }
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    spk_read_options options = options_of(data[0]);
    const uint8_t *end = data + size, *feed = memchr(data + 1, '\f', size - 1);
    if (feed)
        options.table.neurons = scratch_bytes("neurons.csv", feed + 1, (size_t)(end - feed - 1));
    const char *path = scratch_bytes("table.csv", data + 1, (size_t)((feed ? feed : end) - data - 1));
    spk_error err = {0};
    spk_network *network = spk_network_read(path, &options, NULL, &err);
    if (!network && err.status != SPK_BAD_INPUT)
        abort();
    spk_network_free(network);
    return 0;
}
