#if defined(SYCL_LANGUAGE_VERSION) && !defined(CL_LSP_INDIRECT)
#define CL_LSP_INDIRECT  // You can move this block to a header.
#include <utility>
namespace cl_lsp {
// A kernel that calls a function object in device memory.
template <class Pointer> struct indirect {
  Pointer body;
  template <class... A> auto operator()(A &&...given) const -> decltype((*body)(std::forward<A>(given)...)) {
    return (*body)(std::forward<A>(given)...);
  }
};
template <class Pointer> indirect(Pointer) -> indirect<Pointer>;
}  // namespace cl_lsp
#endif
