"""Problems: what is wrong on one side alone, such as a kernel or a call that does not fit its schema."""
