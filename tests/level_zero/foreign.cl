typedef struct { char tag; int4 lanes; short pair[3]; long last; } Padded;
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef struct { int words[600]; } Huge;

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void by_value(
    global long *out, constant int *in, float4 four, int3 three, short2 two, Padded padded, local int *shared,
    Packed packed, long16 wide, int plain
) {
    local int own[4];
    const size_t i = get_global_id(0);
    shared[i] = in[i];
    own[i] = plain * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long seen[] = {
        four.x, four.w, three.x, three.z, two.y, padded.tag, padded.lanes.w, padded.pair[2], padded.last, packed.tag,
        packed.value, wide.s0, wide.sf, shared[3 - i], own[3 - i],
    };
    for (int k = 0; k < 15; k++) {
        out[15 * i + k] = seen[k];
    }
}

kernel void bytes(global uchar *out, ulong value) { out[get_global_id(0)] = value; }

#ifdef REFUSED
kernel void huge(global int *out, Huge value) { out[0] = value.words[out[0]]; }
kernel void image(global int4 *out, read_only image1d_t picture) { out[0] = read_imagei(picture, 0); }
#endif
