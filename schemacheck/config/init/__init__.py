"""Works out a first configuration for a repository."""
