constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
global uint launches = 40;

kernel void vectors(global const uchar *in, global uchar *out) {
  uint i = get_global_id(0);
  in += 128 * i;
  out += 128 * i;
  vstore3(vload3(0, in + 1).zyx, 0, out + 1);
  vstore2(vload2(1, (global const ushort *)in).yx, 1, (global ushort *)out);
  vstore3(vload3(0, (global const uint *)(in + 8)).zyx, 0, (global uint *)(out + 8));
  ((global uint8 *)out)[1] = ((global const uint8 *)in)[1].s76543210;
  ((global ulong4 *)out)[2] = ((global const ulong4 *)in)[2].wzyx;
}

kernel void variables(global uint *out) {
  uint i = get_global_id(0);
  out[i] = primes[out[i] & 7];
  if (i == 0) out[0] = launches++;
}

// Each round, a work-item takes the value of one in another thread.
kernel void exchange(global uint *values, local ushort *sized, local uint *also_sized) {
  local uint fixed[200];
  uint i = get_local_id(0), x = values[get_global_id(0)];
  for (int round = 0; round < 3; round++) {
    fixed[i] = x;
    sized[i] = x >> 3;
    also_sized[i] = ~x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = fixed[199 - i] * 3 + sized[(i + 70) % 200] + also_sized[(i + 130) % 200];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  values[get_global_id(0)] = x;
}

#define PRIVATE_ARRAY(name, length) \
  kernel void name(global uint *values) { \
    uint array[length], x = values[get_global_id(0)]; \
    for (uint i = 0; i < length; i++) array[i] = i * x; \
    for (uint i = 0; i < 24; i++) array[(x >> i) % length] += array[(x >> (i + 5)) % length] + i; \
    values[get_global_id(0)] = array[x % length] ^ array[(x >> 9) % length]; \
  }
PRIVATE_ARRAY(array_of_8, 8)
PRIVATE_ARRAY(array_of_128, 128)
PRIVATE_ARRAY(array_of_4096, 4096)

// More values are live than the largest register file holds, in a loop that lanes leave at different times.
__attribute__((intel_reqd_sub_group_size(32))) kernel void spills(global uint *values) {
  uint live[136], x = values[get_global_id(0)], sum = 0;
  __attribute__((opencl_unroll_hint(136))) for (uint i = 0; i < 136; i++) live[i] = x + i;
  for (uint round = 0; round < (x & 3); round++) {
    __attribute__((opencl_unroll_hint(136))) for (uint i = 0; i < 136; i++) live[i] ^= live[(i + 67) % 136] >> 1;
  }
  __attribute__((opencl_unroll_hint(136))) for (uint i = 0; i < 136; i++) sum += live[i];
  values[get_global_id(0)] = sum;
}

// Each work-item has a cell for each operation, and gives back what it found there.
#define EACH_ATOMIC(space, T, U, cells, x, found) \
  found[0] = atom_add(cells + 0, x); \
  found[1] = atom_sub(cells + 1, x); \
  found[2] = atom_xchg(cells + 2, x); \
  found[3] = atom_inc(cells + 3); \
  found[4] = atom_dec(cells + 4); \
  found[5] = atom_min(cells + 5, x); \
  found[6] = atom_max(cells + 6, x); \
  found[7] = atom_min((space U *)cells + 7, (U)x); \
  found[8] = atom_max((space U *)cells + 8, (U)x); \
  found[9] = atom_and(cells + 9, x); \
  found[10] = atom_or(cells + 10, x); \
  found[11] = atom_xor(cells + 11, x); \
  found[12] = atom_cmpxchg(cells + 12, found[12], x);

#define ATOMICS(T, U) \
  kernel void global_##T(global T *cells, global const T *operands, global T *found) { \
    uint i = get_global_id(0); \
    cells += 13 * i; \
    found += 13 * i; \
    EACH_ATOMIC(global, T, U, cells, operands[i], found) \
  }
ATOMICS(int, uint)
ATOMICS(long, ulong)

kernel void local_int(global int *cells, global const int *operands, global int *found) {
  local int all[64 * 13];
  uint i = get_global_id(0);
  local int *own = all + 13 * i;
  found += 13 * i;
  for (int k = 0; k < 13; k++) own[k] = cells[13 * i + k];
  EACH_ATOMIC(local, int, uint, own, operands[i], found)
  for (int k = 0; k < 13; k++) cells[13 * i + k] = own[k];
}

kernel void contended(global const float *in, global atomic_float *floats, global uint *tickets, global uint *next) {
  float x = in[get_global_id(0)];
  atomic_fetch_add(floats, x);
  atomic_fetch_sub(floats + 1, x);
  atomic_fetch_min(floats + 2, x);
  atomic_fetch_max(floats + 3, x);
  tickets[get_global_id(0)] = atomic_inc(next + (get_global_id(0) & 1));
}
