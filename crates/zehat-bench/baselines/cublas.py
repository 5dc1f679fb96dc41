"""Multiplies two random f32 matrices with cuBLAS, through PyTorch, with TF32 off.

Takes the device's name and the size. Prints a line once the product is verified, then for each line of its input
multiplies that many times and prints another.
"""

import sys

import torch

name, size = sys.argv[1], int(sys.argv[2])
torch.backends.cuda.matmul.allow_tf32 = False
torch.cuda.set_device([torch.cuda.get_device_name(i) for i in range(torch.cuda.device_count())].index(name))
a, b = (torch.rand(size, size, device="cuda") * 2 - 1 for _ in range(2))
c = a @ b
exact = a.double() @ b.double()
# TF32 would be at 3e-4.
assert (c - exact).norm() < 1e-5 * exact.norm(), "the product is not of f32 precision"
print("ready", flush=True)
for line in sys.stdin:
    for _ in range(int(line)):
        torch.matmul(a, b, out=c)
    torch.cuda.synchronize()
    print("done", flush=True)
