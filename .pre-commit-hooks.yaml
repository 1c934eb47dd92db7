- id: cl-lsp
  name: cl-lsp
  description: Checks OpenCL and SYCL kernels against device limits.
  entry: cl-lsp check --force-exclude
  language: python
  files: (?i)\.(cl|clcpp|ocl|opencl|clh|h|hpp|hh|hxx|h\+\+|inc|inl|ipp|tpp|cuh|c|cpp|cc|cxx|c\+\+|sycl|m|mm|cu|py)$
  # cl-lsp uses all cores by itself, and the fixes of two files can meet in one header.
  require_serial: true
