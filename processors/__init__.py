"""The engine and its processors. No I/O, no wall clock."""
