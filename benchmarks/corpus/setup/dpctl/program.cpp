// Instantiates some of dpctl's kernels: functors, with indexers nested in them.
#include "kernels/clip.hpp"
#include "kernels/constructors.hpp"
#include "kernels/repeat.hpp"
#include "kernels/where.hpp"

using namespace dpctl::tensor::kernels;

auto clip_flat = clip::clip_contig_impl<float>;
auto clip_strided = clip::clip_strided_impl<short>;
auto identity = constructors::eye_impl<int>;
auto filled = constructors::full_strided_impl<long>;
auto triangle = constructors::tri_impl<float, true>;
auto repeated = repeat::repeat_by_scalar_impl<int>;
auto chosen = search::where_strided_impl<float, bool>;
