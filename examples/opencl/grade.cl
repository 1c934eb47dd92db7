// Open this in an editor, or run `cl-lsp check examples`. Two of the three kernels have a fault.

typedef struct {
  float exposure;
  float4 lut[256];
  float saturation;
} Look;

// Too large for an Intel GPU, though it reads only two floats: `split-struct` passes just those.
__kernel void expose(__global float4 *pixels, Look look) {
  size_t i = get_global_id(0);
  float4 lit = pixels[i] * look.exposure;
  pixels[i] = mix((float4)(dot(lit, (float4)(0.25f))), lit, look.saturation);
}

// The work-items past `count` never reach the barrier.
__kernel void smooth(__global float *line, uint count) {
  __local float tile[256];
  size_t i = get_global_id(0), lane = get_local_id(0);
  if (i >= count)
    return;
  tile[lane] = line[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  line[i] = 0.5f * (tile[lane] + tile[lane ^ 1]);
}

__kernel void tint(__global float4 *pixels, __constant Look *look) {
  size_t i = get_global_id(0);
  pixels[i] *= look->lut[convert_uchar_sat(255.0f * pixels[i].w)];
}
