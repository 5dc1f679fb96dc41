#pragma OPENCL FP_CONTRACT OFF

__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void search_f32(
    global const float *restrict half_,
    uint gr_e,
    global int *restrict found,
    int bias
) {
    local float tile[64] __attribute__((aligned(16)));
    constant float WEIGHTS_[2] = {
        0.25f, 0x1.99999ap-4f /* 0.1 */,
    };
    float sum = 0.0f;
    int steps = 0;

    const uint row = (uint)get_global_id(1);
    const uint local_ = (uint)get_local_id(1) * 8u + (uint)get_local_id(0);
    tile[local_] = half_[row * gr_e + local_];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0u; k < gr_e; k += 2u) {
        for (uint j = 0u; j < 64u; j++) {
            if (tile[j] < 0.0f) {
                goto rows_next;
            }
            sum = sum + tile[j] * WEIGHTS_[k & 1u];
        }
        steps = (int)((uint)steps + 1u);
        rows_next:;
    }
    while (sum > 1.0f) {
        sum = sum / 2.0f;
        steps = (int)((uint)steps + (uint)bias);
    }
    if (steps != 0) {
        if (steps > 9) {
            atomic_add(found + 0u, steps);
        } else {
            ((global int4 *)(found + row * 4u))[0] = (int4)(steps, bias, (int)-((uint)steps), steps >> 1);
        }
    }
}
