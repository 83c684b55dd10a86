import torch

# On a busy machine, torch's threads spin while they wait for each other, and a test of seconds takes minutes.
torch.set_num_threads(1)
