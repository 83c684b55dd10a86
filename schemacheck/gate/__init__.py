"""One whole run: load the sides, apply the guards, compare, blame and excuse."""
