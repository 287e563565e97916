"""A first look at a log: its columns, a mapping for it, and what it can feed."""
