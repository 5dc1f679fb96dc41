kernel void poke(global uint *buffer, int index) { buffer[index] = 1; }

kernel void peek(global uint *buffer, int index) { buffer[0] = buffer[index]; }

kernel void misaligned(global uchar *buffer, int offset) { atom_inc((global ulong *)(buffer + offset)); }

kernel void in_local(global uint *out, int index) {
  volatile local uint array[256];
  out[get_global_id(0)] = array[index + get_global_id(0)];
}

kernel void in_private(global uint *out, int index) {
  volatile uint array[256];
  array[out[0] & 1] = 0;
  out[get_global_id(0)] = array[index];
}

kernel void spin(volatile global uint *flag) {
  while (*flag == 0) {}
}

kernel void uneven_barriers(global uint *out) {
  if (get_local_id(0) < 32) barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_local_id(0)] = 1;
}

// Right as long as threads run one after the other, in order.
kernel void missing_barrier(global uint *out) {
  volatile local uint values[256];
  uint i = get_local_id(0);
  values[i] = i;
  out[i] = values[i % 32];
}

kernel void racing_groups(volatile global uint *count) { *count += 1; }

kernel void wait_for_earlier_group(volatile global uint *turn) {
  while (atomic_or(turn, 0) != get_group_id(0)) {}
  atomic_inc(turn);
}

kernel void wait_for_later_group(volatile global uint *turn) {
  while (atomic_or(turn, 0) != get_num_groups(0) - 1 - get_group_id(0)) {}
  atomic_inc(turn);
}
