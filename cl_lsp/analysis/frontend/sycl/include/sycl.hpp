// The SYCL 2020 API, declared for analysis only: nothing here can be linked or run.
//
// Three things must agree with DPC++, since they decide the size of a kernel object:
//  - the size and alignment of each class (core/sizes.hpp holds the measured figures);
//  - result types, because `auto` variables are captured;
//  - whether a parameter is a reference, because binding a constant to one makes a lambda capture it.
// Otherwise these declarations accept more than SYCL does. Compile errors are another tool's job.
//
// A function needs a body only if it must instantiate the user's code. Such a function returns `auto`,
// since clang keeps those bodies when it is told to skip the others.
#pragma once
#pragma clang system_header

#include "core/base.hpp"
#include "core/ranges.hpp"
#include "core/half.hpp"
#include "core/pointers.hpp"
#include "core/vectors.hpp"
#include "core/info.hpp"
#include "core/runtime.hpp"
#include "core/buffers.hpp"
#include "core/accessors.hpp"
#include "core/images.hpp"
#include "core/work_items.hpp"
#include "core/functional.hpp"
#include "core/group_algorithms.hpp"
#include "core/atomics.hpp"
#include "core/reductions.hpp"
#include "core/stream.hpp"
#include "core/math.hpp"
#include "core/kernels.hpp"
#include "core/queue.hpp"
#include "core/usm.hpp"
#include "core/sizes.hpp"
#include "extensions/features.hpp"
#include "extensions/properties.hpp"
#include "extensions/oneapi.hpp"
#include "extensions/enqueue.hpp"
#include "extensions/bindless_images.hpp"
#include "extensions/matrix.hpp"
#include "extensions/intel.hpp"

namespace cl {
namespace sycl = ::sycl;
}
