/* What the table and the plot of a trade share. */
#ifndef TRADE_SHOW_H
#define TRADE_SHOW_H

#include <synpack/trade.h>

#include "inspect/phrase.h"

/* Refuses what spk_network_trade cannot have made. */
bool check_trade(const spk_trade *trade, spk_error *err);
phrase trade_answer(const spk_trade *trade);

#endif
