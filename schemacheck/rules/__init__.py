"""What counts as a break: lining arguments up, the rules, and example calls."""
