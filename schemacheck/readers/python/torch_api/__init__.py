"""What the reader knows of PyTorch. The interpreter is handed this, and imports none of it."""
