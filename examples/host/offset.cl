__kernel void offset(__global float *values, float amount) {
  values[get_global_id(0)] += amount;
}
