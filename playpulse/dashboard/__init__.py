"""The web app over a store: its pages, and the JSON API behind them."""
