"""Works out what Python code would do, as far as its text shows, without running it.

It knows Python and its standard library. What it knows of any other library, it is told by a `Host`.
"""
