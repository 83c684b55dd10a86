"""Finds what a C++ name is declared as. Nothing here knows torch.

`outline` cuts a file into statements without parsing them, and `translation` puts a file's headers in order. `lookup`
finds the statements that declare a name, and follows aliases and templates to a type. Only those statements go through
`snippets` and `parsing`. `functions` finds the function that an expression means, and `constants` the value of one.
"""
