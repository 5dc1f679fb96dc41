__attribute__((intel_reqd_sub_group_size(32))) kernel void branches(global const uint *in, global uint *out) {
  uint i = get_global_id(0), x = in[i], sum = 0;
  if (x % 11 == 0) return;
  for (uint outer = 0; outer < (x & 7); outer++) {
    if (x >> outer & 16) continue;
    for (uint n = (x >> 8 & 63) + outer; n > 1; n = n & 1 ? 3 * n + 1 : n / 2) {
      sum += in[n & 63];
      if (n == 17) break;
      if (n == 53) goto done;
    }
    switch (sum & 3) {
      case 0: sum ^= in[outer]; break;
      case 1: sum += in[outer + 1];
      case 2: sum *= 3;
    }
  }
  sum = ~sum;
done:
  out[i] = sum;
}

__attribute__((noinline)) static uint divisor(uint a, uint b) {
  while (b != 0) {
    if (b == 1) return 1;
    uint rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

__attribute__((noinline)) static uint divisors(uint x) {
  if (x & 4) return x;
  return divisor(x, 360) + (x & 8 ? divisor(x >> 8, 1001) : 0);
}

kernel void calls(global const uint *in, global uint *out) {
  uint i = get_global_id(0), x = in[i];
  out[i] = (x & 1 ? divisors(x) : 5) + divisor(x >> 16, 96);
}

kernel void ids(global uint *out) {
  out += 12 * get_global_linear_id();
  for (int axis = 0; axis < 3; axis++) {
    vstore4((uint4)(get_global_id(axis), get_local_id(axis), get_group_id(axis), get_num_groups(axis)), axis, out);
  }
}
