typedef struct {
  char sign;
  double gain;
  int unused;
  float table[4];
  long offset;
} Mix;

kernel void mix_in(global float *out, Mix how, long shift, int count) {
  int i = get_global_id(0);
  if (i < count) out[i] = how.sign * how.gain * how.table[i % 4] + how.offset + shift;
}
