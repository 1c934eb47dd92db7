#if defined(SYCL_LANGUAGE_VERSION) && !defined(CL_LSP_BUFFER_COPY)
#define CL_LSP_BUFFER_COPY  // You can move this block to a header.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>
namespace cl_lsp {
// Keeps a value in a buffer for the kernels of command groups. It never blocks the host.
class buffer_copy {
public:
  template <class T> struct pointer {
    sycl::accessor<char, 1, sycl::access_mode::read> bytes;
    const T &operator*() const { return reinterpret_cast<const T &>(bytes[0]); }  // cl-lsp: ignore[fp64]
  };
  // Returns the kernel's way to the value. It is copied again only if it has changed.
  template <class T> pointer<T> of(const T &value, sycl::handler &handler) {
    const char *bytes = reinterpret_cast<const char *>(std::addressof(value));
    if (!buffer || !std::equal(bytes, bytes + sizeof(T), last.begin(), last.end())) {
      last.assign(bytes, bytes + sizeof(T));
#if defined(ACPP_EXT_EXPLICIT_BUFFER_POLICIES) || defined(HIPSYCL_EXT_EXPLICIT_BUFFER_POLICIES)
      buffer = sycl::make_async_buffer(bytes, sycl::range<1>(sizeof(T)));  // its other buffers wait when they go
#else
      buffer.emplace(last.begin(), last.end());
#endif
    }
    return {{*buffer, handler}};
  }

private:
  std::vector<char> last;
  std::optional<sycl::buffer<char>> buffer;
};
}  // namespace cl_lsp
#endif
