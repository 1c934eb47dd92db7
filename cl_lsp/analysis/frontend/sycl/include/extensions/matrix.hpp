// DPC++'s matrices that a sub-group holds together.
#pragma once

namespace sycl::_V1::ext::oneapi::experimental::matrix {

enum class use { a, b, accumulator };
enum class layout { row_major, col_major, ext_intel_packed, dynamic };

enum class matrix_type { bf16, fp16, tf32, fp32, fp64, sint8, sint16, sint32, sint64, uint8, uint16, uint32, uint64 };

struct combination {
  size_t max_msize, max_nsize, max_ksize, msize, nsize, ksize;
  matrix_type atype, btype, ctype, dtype;
};

namespace precision {
class tf32;
}

template <class Group, class T, use, size_t Rows, size_t Columns, layout = layout::dynamic> struct joint_matrix {};

template <class Group, class Matrix, class T> void joint_matrix_fill(Group, Matrix &, const T &);
template <class Group, class Matrix, class Pointer> void joint_matrix_load(Group, Matrix &, Pointer, size_t stride, layout = {});
template <class Group, class Matrix, class Pointer>
void joint_matrix_store(Group, const Matrix &, Pointer, size_t stride, layout = {});
template <class Group, class D, class A, class B, class C> void joint_matrix_mad(Group, D &, const A &, const B &, const C &);
template <class Group, class From, class To> void joint_matrix_copy(Group, From &, To &);
template <class Group, class... Rest> void joint_matrix_apply(Group, Rest &&...);
template <size_t Rows, size_t Columns, class Group, class... Rest> void joint_matrix_prefetch(Group, Rest...);
float round_to_tf32(const float &);

}  // namespace sycl::_V1::ext::oneapi::experimental::matrix

namespace sycl::_V1::ext::oneapi::experimental::info::device {
struct matrix_combinations : sycl::detail::descriptor<std::vector<matrix::combination>> {};
}
