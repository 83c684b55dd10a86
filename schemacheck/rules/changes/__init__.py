"""The rules that compare an old declaration with a new one."""
