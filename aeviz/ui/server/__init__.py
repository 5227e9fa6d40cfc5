"""The routes under /aeviz, who may use them, and the work behind them."""
