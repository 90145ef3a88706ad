/* The trade of cores against the time and energy of a step. */
#ifndef SYNPACK_TRADE_H
#define SYNPACK_TRADE_H

#include <synpack/map.h>

SPK_BEGIN_DECLS

/* One mapping. */
typedef struct spk_trade_point {
    uint32_t budget; /* its max_cores; 0 for the fewest cores */
    uint32_t cores, chips;
    spk_traffic per_step;
} spk_trade_point;

/* Budgets grow by a third or more, so no range of them gives more. */
enum { SPK_MAX_TRADE_POINTS = 72 };

typedef struct spk_trade {
    uint32_t count;
    spk_trade_point points[SPK_MAX_TRADE_POINTS]; /* by ascending budget */
} spk_trade;

/* Maps the network onto the fewest cores, and then within growing budgets: up to that of the options or,
 * without one, to twice the fewest chips. options may be NULL. */
SPK_API bool spk_network_trade(const spk_network *network, const spk_map_options *options, const spk_job *job,
                               spk_trade *trade, spk_error *err);
/* As a table. inspect.h has the styles. */
SPK_API bool spk_trade_show(const spk_trade *trade, unsigned style, spk_sink sink, spk_error *err);
/* As SVG that needs no other file. */
SPK_API bool spk_trade_write_plot(const spk_trade *trade, spk_sink sink, spk_error *err);

SPK_END_DECLS

#endif
