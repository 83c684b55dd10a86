"""As much of C++ and its preprocessor as the reader needs. Nothing here knows about torch."""
