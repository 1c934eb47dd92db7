// As much of the OpenCL C++ bindings as it takes to read a host. Nothing is ever compiled or linked against this.
#pragma clang system_header
#include <array>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <limits>
#include <string>
#include <utility>
#include <vector>

// Calls are read by name and position, so any arguments will do.
#define CL_LSP_CALL(RESULT, NAME) template <class... A> RESULT NAME(const A &...) const;
#define CL_LSP_QUERY(NAME) template <long long, class... A> Answer NAME(const A &...) const; CL_LSP_CALL(cl_int, NAME)
#define CL_LSP_MADE(NAME) NAME(); template <class... A> explicit NAME(const A &...);
#define CL_LSP_WRAPS(NAME, HANDLE) \
  CL_LSP_MADE(NAME) CL_LSP_QUERY(getInfo) template <class... A> static NAME getDefault(const A &...); HANDLE &operator()() const;
#define CL_LSP_KIND(NAME, BASE) struct NAME : BASE { NAME(); template <class... A> NAME(const A &...); };

namespace cl {
using std::array;
using std::string;
using std::vector;
typedef ::size_t size_type;

// The result of a query, whose type depends on what is asked.
struct Answer {
  template <class T> operator T() const;
  Answer operator[](size_type) const, at(size_type) const, front() const;
  size_type size() const;
  const char *c_str() const;
  const Answer *begin() const, *end() const;
  CL_LSP_CALL(size_type, find)
};
#define CL_LSP_OPERATOR(RESULT, SIGN) \
  template <class T> RESULT operator SIGN(const Answer &, const T &); \
  template <class T> RESULT operator SIGN(const T &, const Answer &); \
  RESULT operator SIGN(const Answer &, const Answer &);
CL_LSP_OPERATOR(Answer, +) CL_LSP_OPERATOR(Answer, -) CL_LSP_OPERATOR(Answer, *) CL_LSP_OPERATOR(Answer, /)
CL_LSP_OPERATOR(Answer, %) CL_LSP_OPERATOR(Answer, &) CL_LSP_OPERATOR(bool, ==) CL_LSP_OPERATOR(bool, !=)
CL_LSP_OPERATOR(bool, <) CL_LSP_OPERATOR(bool, >) CL_LSP_OPERATOR(bool, <=) CL_LSP_OPERATOR(bool, >=)
template <class Stream> Stream &operator<<(Stream &, const Answer &);

struct Error : std::exception { Error(cl_int, const char * = 0); cl_int err() const; };
struct ImageFormat : cl_image_format { ImageFormat(...); };
struct Device { CL_LSP_WRAPS(Device, cl_device_id) };
struct BuildError : Error { vector<std::pair<Device, string>> getBuildLog() const; };
struct Platform { CL_LSP_WRAPS(Platform, cl_platform_id) CL_LSP_CALL(cl_int, getDevices) template <class... A> static cl_int get(const A &...); };
struct Context { CL_LSP_WRAPS(Context, cl_context) Context(std::initializer_list<Device>, ...); };
struct Event { CL_LSP_WRAPS(Event, cl_event) CL_LSP_QUERY(getProfilingInfo) cl_int wait() const; static cl_int waitForEvents(const vector<Event> &); };
struct Sampler { CL_LSP_WRAPS(Sampler, cl_sampler) };
struct Memory { CL_LSP_WRAPS(Memory, cl_mem) cl_mem get() const; CL_LSP_QUERY(getImageInfo) CL_LSP_CALL(Answer, createSubBuffer) };
CL_LSP_KIND(UserEvent, Event)
CL_LSP_KIND(Buffer, Memory) CL_LSP_KIND(BufferGL, Buffer) CL_LSP_KIND(Pipe, Memory) CL_LSP_KIND(Image, Memory)
CL_LSP_KIND(Image1D, Image) CL_LSP_KIND(Image1DBuffer, Image) CL_LSP_KIND(Image1DArray, Image)
CL_LSP_KIND(Image2D, Image) CL_LSP_KIND(Image2DArray, Image) CL_LSP_KIND(Image3D, Image)
CL_LSP_KIND(ImageGL, Image) CL_LSP_KIND(Image2DGL, Image2D)

struct LocalSpaceArg { size_type size_; };
LocalSpaceArg Local(size_type), __local(size_type);

struct NDRange {
  NDRange();
  NDRange(size_type);
  NDRange(size_type, size_type);
  NDRange(size_type, size_type, size_type);
  template <size_type N> NDRange(const array<size_type, N> &);
  operator const size_type *() const;
};
extern const NDRange NullRange;

struct Program {
  // No template can be deduced from braces, hence the overloads.
  struct Piece { Piece(const char *, size_type); };
  struct Sources {
    Sources();
    Sources(std::initializer_list<Piece>);
    template <class... A> Sources(const A &...);
    void push_back(const Piece &) const;
    CL_LSP_CALL(void, push_back) CL_LSP_CALL(void, emplace_back)
  };
  Program(const Context &, const Sources &);
  typedef Sources Binaries;
  CL_LSP_WRAPS(Program, cl_program) CL_LSP_QUERY(getBuildInfo) CL_LSP_CALL(cl_int, createKernels)
  CL_LSP_CALL(cl_int, build) CL_LSP_CALL(cl_int, compile)
  cl_int build(const vector<Device> &, const char * = 0, ...) const;
  cl_program get() const;
};

struct Kernel {
  CL_LSP_WRAPS(Kernel, cl_kernel) CL_LSP_QUERY(getArgInfo) CL_LSP_QUERY(getSubGroupInfo)
  template <long long, class... A> size_type getWorkGroupInfo(const A &...) const;
  CL_LSP_CALL(cl_int, getWorkGroupInfo)
  template <class T> cl_int setArg(cl_uint, const T &) const;
  cl_int setArg(cl_uint, size_type, const void *) const;
  cl_kernel get() const;
};

struct CommandQueue {
  CL_LSP_WRAPS(CommandQueue, cl_command_queue)
  cl_int enqueueNDRangeKernel(const Kernel &, const NDRange &, const NDRange &) const;
  cl_int enqueueNDRangeKernel(const Kernel &, const NDRange &, const NDRange &, const NDRange &, ...) const;
  CL_LSP_CALL(cl_int, enqueueTask) CL_LSP_CALL(cl_int, enqueueReadBuffer) CL_LSP_CALL(cl_int, enqueueWriteBuffer)
  cl_int enqueueReadBuffer(const Buffer &, cl_bool, size_type, size_type, void *) const;
  cl_int enqueueWriteBuffer(const Buffer &, cl_bool, size_type, size_type, const void *) const;
  CL_LSP_CALL(cl_int, enqueueCopyBuffer) CL_LSP_CALL(cl_int, enqueueFillBuffer) CL_LSP_CALL(void *, enqueueMapBuffer)
  CL_LSP_CALL(cl_int, enqueueReadImage) CL_LSP_CALL(cl_int, enqueueWriteImage) CL_LSP_CALL(cl_int, enqueueUnmapMemObject)
  CL_LSP_CALL(cl_int, enqueueAcquireGLObjects) CL_LSP_CALL(cl_int, enqueueReleaseGLObjects)
  CL_LSP_CALL(cl_int, enqueueCopyImage) CL_LSP_CALL(cl_int, enqueueFillImage) CL_LSP_CALL(void *, enqueueMapImage)
  CL_LSP_CALL(cl_int, enqueueCopyImageToBuffer) CL_LSP_CALL(cl_int, enqueueCopyBufferToImage)
  CL_LSP_CALL(cl_int, enqueueMigrateMemObjects) CL_LSP_CALL(cl_int, enqueueBarrierWithWaitList)
  cl_int finish() const, flush() const;
};

struct EnqueueArgs {
#define CL_LSP_RANGES(...) \
  EnqueueArgs(__VA_ARGS__ NDRange); EnqueueArgs(__VA_ARGS__ NDRange, NDRange); \
  EnqueueArgs(__VA_ARGS__ NDRange, NDRange, NDRange);
  CL_LSP_RANGES() CL_LSP_RANGES(const Event &,) CL_LSP_RANGES(const vector<Event> &,)
  CL_LSP_RANGES(const CommandQueue &,) CL_LSP_RANGES(const CommandQueue &, const Event &,)
  CL_LSP_RANGES(const CommandQueue &, const vector<Event> &,)
};

template <class... T> struct KernelFunctor {
  template <class... A> KernelFunctor(const A &...);
  Event operator()(const EnqueueArgs &, T...) const;
  Event operator()(const EnqueueArgs &, T..., cl_int &) const;
  Kernel getKernel() const;
};
template <class... T> using make_kernel = KernelFunctor<T...>;
namespace compatibility { using cl::make_kernel; }

template <class... A> cl_int copy(const A &...);
cl_int finish(), flush(), WaitForEvents(const vector<Event> &);
}
