__kernel void scale(__global float *data, __local float *scratch, int count) {
  __local float tile[TILE];
  int id = get_global_id(0), lane = get_local_id(0);
  tile[lane] = scratch[lane] = id < count ? data[id] : 0.0f;
  if (id < count) data[id] = FACTOR * tile[lane];
}
