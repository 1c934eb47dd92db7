typedef struct {
  uchar invert;
  float4 colours[48];
  float gamma;
} Palette;

typedef struct {
  float weights[9][9];
} Filter;

__kernel void shade(__global const uchar *index,
                    __global float4 *pixels,
                    Palette palette,
                    Filter blur) {
  __local float4 tile[16][16];
  size_t i = get_global_id(0);
  size_t x = get_local_id(0) % 16;
  size_t y = get_local_id(0) / 16;

  tile[y][x] = palette.colours[index[i] % 48];
  barrier(CLK_LOCAL_MEM_FENCE);

  float4 sum = 0.0f;
  for (int k = 0; k < 9; k++)
    sum += blur.weights[4][k] * tile[y][k];
  sum = pow(sum, palette.gamma);
  pixels[i] = palette.invert ? 1.0f - sum : sum;
}

__kernel void clear(__global float4 *pixels) {
  pixels[get_global_id(0)] = 0.0f;
}
