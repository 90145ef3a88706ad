#include "table/heading.h"

#include <string.h>

enum { LONGEST_HEADING = 80 };

static const char PUNCTUATION[] = " \t_-.,#%()[]:'";

static const char *const describing[] = {"id",       "index",    "unnamed", "name",       "instance",
                                         "neuropil", "roi",      "region",  "hemisphere", "side",
                                         "position", "location", "comment", "comments",   "note",
                                         "notes",    "remark",   "remarks", "reference",  NULL};
static const char *const qualifying[] = {"sign",
                                         "polarity",
                                         "effect",
                                         "ei",
                                         "exc",
                                         "inh",
                                         "excitatory",
                                         "inhibitory",
                                         "nt",
                                         "transmitter",
                                         "neurotransmitter",
                                         "receptor",
                                         "gaba",
                                         "type",
                                         "kind",
                                         "class",
                                         "model",
                                         "direction",
                                         "directed",
                                         "undirected",
                                         "bidirectional",
                                         "reciprocal",
                                         "delay",
                                         "delays",
                                         "latency",
                                         "lag",
                                         "ms",
                                         "weight",
                                         "weights",
                                         "strength",
                                         "count",
                                         "synapses",
                                         "probability",
                                         "scale",
                                         "gain",
                                         "value",
                                         "amplitude",
                                         "spike",
                                         "spikes",
                                         "voltage",
                                         "trial",
                                         "sample",
                                         "batch",
                                         NULL};

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

/* Copies in lower case and without punctuation, and returns the rest. With one_word it stops after the "pre"
 * of "pre_id" or "PreId". */
static const char *simplify(const char *text, bool one_word, char simple[LONGEST_HEADING + 1])
{
    size_t used = 0;
    for (; *text && used < LONGEST_HEADING; text++) {
        bool mark = strchr(PUNCTUATION, *text);
        if (one_word && used && (mark || (is_capital(*text) && !is_capital(text[-1]))))
            break;
        if (!mark)
            simple[used++] = (char)(is_capital(*text) ? *text - 'A' + 'a' : *text);
    }
    simple[used] = '\0';
    return text;
}

static bool is_among(const char *word, const char *const *words)
{
    while (words && *words && strcmp(*words, word) != 0)
        words++;
    return words && *words;
}

bool heading_is(const char *heading, const char *const *names, const char *const *affixes)
{
    char buffer[LONGEST_HEADING + 1], *simple = buffer;
    simplify(heading, false, simple);
    for (const char *const *affix = affixes; affix && *affix && !is_among(simple, names);) {
        size_t length = strlen(simple), cut = strlen(*affix);
        if (length > cut && strcmp(simple + length - cut, *affix) == 0)
            simple[length - cut] = '\0';
        else if (length > cut && strncmp(simple, *affix, cut) == 0)
            simple += cut;
        affix = strlen(simple) < length ? affixes : affix + 1;
    }
    return is_among(simple, names);
}

bool headings_match(const char *one, const char *other)
{
    char simple[LONGEST_HEADING + 1];
    simplify(one, false, simple);
    return *simple ? heading_is(other, WORDS(simple), NULL) : strcmp(one, other) == 0;
}

bool heading_is_total(const char *heading)
{
    return heading_is(heading, WORDS("total", "grandtotal", "sum", "all"), NULL);
}

heading_kind heading_kind_of(const char *heading)
{
    heading_kind kind = HEADING_UNKNOWN;
    for (char word[LONGEST_HEADING + 1]; *heading;) {
        heading = simplify(heading, true, word);
        if (is_among(word, qualifying))
            return HEADING_QUALIFIES;
        if (is_among(word, describing))
            kind = HEADING_DESCRIBES;
    }
    return kind;
}
