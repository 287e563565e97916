"""Whether a rule helps: its measured effect, and its backtest on a log."""
