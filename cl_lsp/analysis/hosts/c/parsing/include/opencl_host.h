/* As much of the OpenCL C API as it takes to read a host. Nothing is ever compiled or linked against this. */
#pragma clang system_header

/* With their guards defined, installed or vendored copies of the real headers are empty. */
#define __OPENCL_H
#define __OPENCL_CL_H
#define __CL_PLATFORM_H
#define __CL_VERSION_H
#define __CL_EXT_H
#define OPENCL_CL_EXT_H_
#define __OPENCL_CL_GL_H
#define OPENCL_CL_GL_H_
#define __OPENCL_CL_GL_EXT_H
#define CL_HPP_

#include <stddef.h>
#include <stdint.h>

#define CL_VERSION_1_0 1
#define CL_VERSION_1_1 1
#define CL_VERSION_1_2 1
#define CL_VERSION_2_0 1
#define CL_VERSION_2_1 1
#define CL_VERSION_2_2 1
#define CL_VERSION_3_0 1
#define CL_SUCCESS 0
#define CL_FALSE 0
#define CL_TRUE 1
#define CL_MEM_READ_WRITE 0x1
#define CL_MEM_WRITE_ONLY 0x2
#define CL_MEM_READ_ONLY 0x4
#define CL_MEM_USE_HOST_PTR 0x8
#define CL_MEM_ALLOC_HOST_PTR 0x10
#define CL_MEM_COPY_HOST_PTR 0x20
#define CL_MEM_HOST_WRITE_ONLY 0x80
#define CL_MEM_HOST_READ_ONLY 0x100
#define CL_MEM_HOST_NO_ACCESS 0x200
#define CL_MAKE_VERSION(...) 0
#define CL_CALLBACK
#define CL_API_CALL
#define CL_API_ENTRY

#define CL_LSP_VECTOR(T, N, LANES) \
  typedef union { T __attribute__((aligned(N * sizeof(T)))) s[N]; struct { T LANES; }; struct { T s0, s1; }; } T##N;
#define CL_LSP_XY x, y
#define CL_LSP_XYZW x, y, z, w
#define CL_LSP_NUMBER(BASE, T) \
  typedef BASE T; \
  CL_LSP_VECTOR(T, 2, CL_LSP_XY) CL_LSP_VECTOR(T, 4, CL_LSP_XYZW) \
  CL_LSP_VECTOR(T, 8, CL_LSP_XYZW) CL_LSP_VECTOR(T, 16, CL_LSP_XYZW) \
  typedef T##4 T##3;

CL_LSP_NUMBER(__INT8_TYPE__, cl_char)
CL_LSP_NUMBER(__UINT8_TYPE__, cl_uchar)
CL_LSP_NUMBER(__INT16_TYPE__, cl_short)
CL_LSP_NUMBER(__UINT16_TYPE__, cl_ushort)
CL_LSP_NUMBER(__INT32_TYPE__, cl_int)
CL_LSP_NUMBER(__UINT32_TYPE__, cl_uint)
CL_LSP_NUMBER(__INT64_TYPE__, cl_long)
CL_LSP_NUMBER(__UINT64_TYPE__, cl_ulong)
CL_LSP_NUMBER(__UINT16_TYPE__, cl_half)
CL_LSP_NUMBER(float, cl_float)
CL_LSP_NUMBER(double, cl_double)

#define CL_LSP_HANDLE(NAME) typedef struct _##NAME *NAME;
CL_LSP_HANDLE(cl_platform_id) CL_LSP_HANDLE(cl_device_id) CL_LSP_HANDLE(cl_context) CL_LSP_HANDLE(cl_command_queue)
CL_LSP_HANDLE(cl_mem) CL_LSP_HANDLE(cl_program) CL_LSP_HANDLE(cl_kernel) CL_LSP_HANDLE(cl_event)
CL_LSP_HANDLE(cl_sampler)

typedef cl_uint cl_bool, cl_version, cl_platform_info, cl_device_info, cl_context_info, cl_command_queue_info,
  cl_mem_info, cl_image_info, cl_program_info, cl_program_build_info, cl_kernel_info, cl_kernel_arg_info,
  cl_kernel_work_group_info, cl_event_info, cl_profiling_info, cl_command_type, cl_channel_order, cl_channel_type,
  cl_mem_object_type, cl_addressing_mode, cl_filter_mode, cl_device_local_mem_type, cl_buffer_create_type, cl_GLuint,
  cl_GLenum, cl_device_mem_cache_type, cl_kernel_exec_info, cl_kernel_sub_group_info, cl_sampler_info,
  cl_kernel_arg_address_qualifier, cl_kernel_arg_access_qualifier, cl_program_binary_type;
typedef cl_ulong cl_bitfield, cl_properties, cl_device_type, cl_mem_flags, cl_map_flags, cl_svm_mem_flags,
  cl_command_queue_properties, cl_queue_properties, cl_mem_properties, cl_sampler_properties, cl_device_fp_config,
  cl_device_svm_capabilities, cl_mem_migration_flags, cl_device_exec_capabilities, cl_device_affinity_domain,
  cl_kernel_arg_type_qualifier, cl_device_atomic_capabilities;
typedef cl_int cl_build_status;
typedef __INTPTR_TYPE__ cl_context_properties, cl_device_partition_property;
typedef struct { cl_uint image_channel_order, image_channel_data_type; } cl_image_format;
typedef struct { size_t origin, size; } cl_buffer_region;
typedef struct {
  cl_uint image_type;
  size_t image_width, image_height, image_depth, image_array_size, image_row_pitch, image_slice_pitch;
  cl_uint num_mip_levels, num_samples;
  union { cl_mem buffer, mem_object; };
} cl_image_desc;

/* Stands for each type of a header that is missing. */
struct cl_lsp_missing {
  char unknown;
#ifdef __cplusplus
  cl_lsp_missing() = default;
  template <class... A> cl_lsp_missing(const A &...);
  template <class T> operator T() const;
#endif
};

/* Calls are read by name and position, so any arguments will do. Functions that return a status are declared as met. */
#ifdef __cplusplus
#define CL_LSP_ANY ...
#else
#define CL_LSP_ANY
#endif
cl_int clSetKernelArg(cl_kernel, cl_uint, size_t, const void *);
/* Classes that own a handle take these as template arguments, so their types must be right. */
cl_int clRetainContext(cl_context), clReleaseContext(cl_context), clRetainEvent(cl_event), clReleaseEvent(cl_event),
  clRetainCommandQueue(cl_command_queue), clReleaseCommandQueue(cl_command_queue),
  clRetainMemObject(cl_mem), clReleaseMemObject(cl_mem), clRetainSampler(cl_sampler), clReleaseSampler(cl_sampler),
  clRetainProgram(cl_program), clReleaseProgram(cl_program), clRetainKernel(cl_kernel), clReleaseKernel(cl_kernel);
/* The handles are spelt out, so that such a class converts to them. */
cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, ...), clEnqueueTask(cl_command_queue, cl_kernel, ...),
  clEnqueueWriteBuffer(cl_command_queue, cl_mem, ...), clEnqueueReadBuffer(cl_command_queue, cl_mem, ...),
  clBuildProgram(cl_program, ...);
cl_context clCreateContext(CL_LSP_ANY), clCreateContextFromType(CL_LSP_ANY);
cl_command_queue clCreateCommandQueue(CL_LSP_ANY), clCreateCommandQueueWithProperties(CL_LSP_ANY);
cl_mem clCreateBuffer(cl_context, ...), clCreateBufferWithProperties(CL_LSP_ANY), clCreateSubBuffer(CL_LSP_ANY),
  clCreateImage(CL_LSP_ANY), clCreateImage2D(CL_LSP_ANY), clCreateImage3D(CL_LSP_ANY), clCreatePipe(CL_LSP_ANY),
  clCreateImageWithProperties(CL_LSP_ANY), clCreateFromGLBuffer(CL_LSP_ANY), clCreateFromGLTexture(CL_LSP_ANY),
  clCreateFromGLTexture2D(CL_LSP_ANY);
cl_sampler clCreateSampler(CL_LSP_ANY), clCreateSamplerWithProperties(CL_LSP_ANY);
cl_program clCreateProgramWithSource(cl_context, ...), clCreateProgramWithBinary(CL_LSP_ANY),
  clCreateProgramWithIL(CL_LSP_ANY), clCreateProgramWithBuiltInKernels(CL_LSP_ANY), clLinkProgram(CL_LSP_ANY);
cl_kernel clCreateKernel(cl_program, ...), clCloneKernel(CL_LSP_ANY);
cl_event clCreateUserEvent(CL_LSP_ANY);
void *clEnqueueMapBuffer(CL_LSP_ANY), *clEnqueueMapImage(CL_LSP_ANY), *clSVMAlloc(CL_LSP_ANY),
  *clGetExtensionFunctionAddress(CL_LSP_ANY), *clGetExtensionFunctionAddressForPlatform(CL_LSP_ANY);
