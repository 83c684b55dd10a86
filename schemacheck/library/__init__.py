"""A library as it was read: its declarations, its uses, what is unresolved, and where each stands."""
