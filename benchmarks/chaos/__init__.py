"""Workers on real servers under faults, and a checker of what they leave."""
