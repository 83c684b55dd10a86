"""The allowlist: its entries, their patterns, and editing it."""
