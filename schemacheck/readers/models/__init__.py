"""Reads saved models: archives from `torch.export`, AOTInductor and TorchScript. Nothing in them is run."""
