import torch

torch.library.define("mylib::blur", "(Tensor image, int radius, bool fast=False) -> Tensor")


@torch.library.register_fake("mylib::blur")
def blur_fake(image, radius):
    return torch.empty_like(image)
