"""Where files come from: folders, git, and the choice of files among them."""
