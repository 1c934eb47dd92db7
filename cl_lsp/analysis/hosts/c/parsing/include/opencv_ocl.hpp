// As much of OpenCV as it takes to read a host of cv::ocl. Nothing is ever compiled or linked against this.
#pragma clang system_header
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#define CV_EXPORTS
#define CV_EXPORTS_W
#define CV_WRAP
#define CV_OUT
#define CV_IN_OUT
#define CV_OVERRIDE override
#define CV_FINAL final
#define CV_Assert(...) (void)0
#define CV_DbgAssert(...) (void)0
#define CV_UNUSED(...) (void)0
#define CV_INSTRUMENT_REGION() (void)0
#define CV_Error(...) throw 0
#define CV_OCL_RUN(condition, call) if (call) return;
// Calls are read by name and position, so any arguments will do.
#define CL_LSP_CV(RESULT, NAME) template <class... A> RESULT NAME(const A &...) const;
#define CL_LSP_ARG(NAME) template <class... A> static KernelArg NAME(const A &...);
#define CL_LSP_DEPTH(D) CV_##D, CV_##D##C1, CV_##D##C2, CV_##D##C3, CV_##D##C4

typedef unsigned char uchar;
typedef unsigned short ushort;
extern const int CL_LSP_DEPTH(8U), CL_LSP_DEPTH(8S), CL_LSP_DEPTH(16U), CL_LSP_DEPTH(16S), CL_LSP_DEPTH(32S),
  CL_LSP_DEPTH(32F), CL_LSP_DEPTH(64F);
int CV_MAT_DEPTH(int), CV_MAT_CN(int), CV_MAKETYPE(int, int), CV_MAKE_TYPE(int, int), CV_ELEM_SIZE(int), CV_ELEM_SIZE1(int);

namespace cv {
typedef std::string String;
template <class T> using Ptr = std::shared_ptr<T>;
template <class T, int N> struct Vec { T val[N]; template <class... A> Vec(const A &...); T &operator[](int) const; };
typedef Vec<int, 2> Vec2i; typedef Vec<int, 3> Vec3i; typedef Vec<int, 4> Vec4i;
typedef Vec<float, 2> Vec2f; typedef Vec<float, 3> Vec3f; typedef Vec<float, 4> Vec4f;
struct Size { int width, height; template <class... A> Size(const A &...); int area() const; };
struct Point { int x, y; template <class... A> Point(const A &...); };
struct Rect { int x, y, width, height; template <class... A> Rect(const A &...); };
struct Scalar : Vec<double, 4> { using Vec::Vec; static Scalar all(double); };
struct Step { operator size_t() const; size_t operator[](int) const; };
struct Matrix {
  int rows, cols, dims;
  size_t offset;
  Step step;
  Size size() const;
  int type() const, depth() const, channels() const, empty() const, isContinuous() const;
  size_t total() const, elemSize() const, elemSize1() const, step1() const;
  CL_LSP_CV(void, create) CL_LSP_CV(void, copyTo) CL_LSP_CV(void, convertTo) CL_LSP_CV(void, setTo) CL_LSP_CV(void, release)
};
struct UMat;
struct Mat : Matrix { template <class... A> Mat(const A &...); CL_LSP_CV(UMat, getUMat) uchar *data; };
struct UMat : Matrix {
  template <class... A> UMat(const A &...);
  CL_LSP_CV(Mat, getMat) CL_LSP_CV(UMat, operator()) CL_LSP_CV(UMat, clone) CL_LSP_CV(UMat, reshape)
  template <class... A> static UMat zeros(const A &...);
};
struct _InputArray {
  template <class... A> _InputArray(const A &...);
  CL_LSP_CV(UMat, getUMat) CL_LSP_CV(Mat, getMat) CL_LSP_CV(Size, size) CL_LSP_CV(void, create) CL_LSP_CV(int, type)
  int depth() const, channels() const, rows() const, cols() const, dims() const, empty() const, isUMat() const;
};
typedef const _InputArray &InputArray, &OutputArray, &InputOutputArray, &InputArrayOfArrays, &OutputArrayOfArrays;
enum { ACCESS_READ, ACCESS_WRITE, ACCESS_RW };
String format(const char *, ...);

namespace ocl {
const char *typeToStr(int), *memopTypeToStr(int), *convertTypeStr(...);
bool useOpenCL(), haveOpenCL();
struct Device {
  static const Device &getDefault();
  int doubleFPConfig() const, isIntel() const, isAMD() const, isNVidia() const, maxComputeUnits() const;
  size_t maxWorkGroupSize() const, localMemSize() const;
};
struct Queue {};
struct Image2D { template <class... A> Image2D(const A &...); };
struct ProgramSource { template <class... A> ProgramSource(const A &...); };
struct KernelArg {
  enum { LOCAL = 1, READ_ONLY = 2, WRITE_ONLY = 4, READ_WRITE = 6, CONSTANT = 8, PTR_ONLY = 16, NO_SIZE = 256 };
  template <class... A> KernelArg(const A &...);
  CL_LSP_ARG(Local) CL_LSP_ARG(Constant) CL_LSP_ARG(ReadOnly) CL_LSP_ARG(WriteOnly) CL_LSP_ARG(ReadWrite)
  CL_LSP_ARG(ReadOnlyNoSize) CL_LSP_ARG(WriteOnlyNoSize) CL_LSP_ARG(ReadWriteNoSize)
  CL_LSP_ARG(PtrReadOnly) CL_LSP_ARG(PtrWriteOnly) CL_LSP_ARG(PtrReadWrite)
};
struct Kernel {
  Kernel();
  template <class... A> Kernel(const char *, const A &...);
  template <class... A> bool create(const char *, const A &...);
  template <class T> int set(int, const T &);
  int set(int, const void *, size_t);
  template <class... A> Kernel &args(const A &...);
  CL_LSP_CV(bool, run) CL_LSP_CV(bool, run_) CL_LSP_CV(bool, runTask)
  bool empty() const;
  size_t workGroupSize() const, preferedWorkGroupSizeMultiple() const, localMemSize() const;
};
}
}
