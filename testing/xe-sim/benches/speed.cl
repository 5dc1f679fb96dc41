// Short threads, whose start weighs most.
kernel void saxpy(global const float *x, global float *y) {
  uint i = get_global_id(0);
  y[i] = fma(3.0f, x[i], y[i]);
}

kernel void hash(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  for (uint round = 0; round < 256; round++) x = rotate(x ^ round, 13u) * 0x9e3779b1 + (x >> 7);
  out[get_global_id(0)] = x;
}

kernel void mandelbrot(global const float *unused, global uint *out) {
  float2 c = (float2)(get_global_id(0) % 256, get_global_id(0) / 256) / 100 - (float2)(2, 0), z = 0;
  uint steps = 0;
  for (; steps < 200 && dot(z, z) < 4; steps++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  out[get_global_id(0)] = steps;
}

kernel void reduce(global const float *in, global float *out) {
  local float sums[256];
  uint i = get_local_id(0);
  sums[i] = in[get_global_id(0)];
  for (uint rest = 128; rest > 0; rest /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < rest) sums[i] += sums[i + rest];
  }
  if (i == 0) out[get_group_id(0)] = sums[0];
}

// A product of 256 by 256, in tiles of local memory.
kernel void gemm(global const float *in, global float *out) {
  local float a[16][16], b[16][16];
  uint x = get_local_id(0) % 16, y = get_local_id(0) / 16;
  uint column = get_group_id(0) % 16 * 16 + x, row = get_group_id(0) / 16 * 16 + y;
  float sum = 0;
  for (uint start = 0; start < 256; start += 16) {
    a[y][x] = in[row * 256 + start + x];
    b[y][x] = in[(start + y) * 256 + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; k++) sum = fma(a[y][k], b[k][x], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * 256 + column] = sum;
}

#ifdef cl_intel_subgroup_matrix_multiply_accumulate
// The inner loop of a product of `bf16` on the matrix engine.
__attribute__((intel_reqd_sub_group_size(NARROWEST))) kernel void dpas(global const uint *in, global float8 *out) {
  float8 sums[4] = {0, 0, 0, 0};
  for (uint k = 0; k < 64; k++, in += 512) {
    for (int tile = 0; tile < 4; tile++) {
#if NARROWEST == 8
      int8 a = as_int8(intel_sub_group_block_read8(in + tile / 2 * 128));
#else
      short8 a = as_short8(intel_sub_group_block_read4(in + tile / 2 * 128));
#endif
      int8 b = as_int8(intel_sub_group_block_read8(in + 256 + tile % 2 * 128));
      sums[tile] = intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, sums[tile]);
    }
  }
  out[get_global_id(0)] = sums[0] + sums[1] + sums[2] + sums[3];
}
#endif
