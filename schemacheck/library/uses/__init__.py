"""The uses of operators: calls, kernels and the nodes of saved models."""
