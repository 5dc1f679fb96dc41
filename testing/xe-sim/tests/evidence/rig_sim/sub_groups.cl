#define COLLECTIVES(size) \
  __attribute__((intel_reqd_sub_group_size(size))) kernel void of_##size(global const uint *in, global uint *out) { \
    uint x = in[get_global_id(0)], from = x % size; \
    out += 14 * get_global_id(0); \
    out[0] = sub_group_broadcast(x, in[0] % size); \
    out[1] = intel_sub_group_shuffle(x, from); \
    out[2] = sub_group_shuffle((ushort)x, from); \
    out[3] = sub_group_shuffle((ulong)x << 20, from) >> 24; \
    out[4] = intel_sub_group_shuffle_xor(x, 5); \
    out[5] = intel_sub_group_shuffle_down(x, ~x, 3); \
    out[6] = intel_sub_group_shuffle_up(~x, x, from); \
    out[7] = sub_group_reduce_add(x); \
    out[8] = sub_group_reduce_min((int)x); \
    out[9] = sub_group_scan_inclusive_add(x); \
    out[10] = sub_group_scan_exclusive_max(x); \
    out[11] = sub_group_ballot(x & 64).x; \
    out[12] = (sub_group_any(x % 16 == 3) != 0) + 2 * (sub_group_all(x % 16 != 5) != 0); \
    out[13] = x & 128 ? sub_group_non_uniform_reduce_add(x) : 0; \
  }
#if NARROWEST == 8
COLLECTIVES(8)
#endif
COLLECTIVES(16)
COLLECTIVES(32)

__attribute__((intel_reqd_sub_group_size(16))) kernel void blocks(global uint *in, global uint *out) {
  uint i = get_global_id(0), first = 64 * get_sub_group_id();
  uint4 words = intel_sub_group_block_read4(in + first);
  ushort2 halves = intel_sub_group_block_read_us2((global const ushort *)(in + first));
  vstore4(words + halves.y, i, out);
  intel_sub_group_block_write4(in + first, 4 * i + (uint4)(0, 1, 2, 3));
}
