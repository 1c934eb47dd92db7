" Neovim's own syntax for OpenCL is plain C.
syntax keyword openclQualifier kernel global local constant private generic read_only write_only read_write pipe
syntax keyword openclQualifier __kernel __global __local __constant __private __generic
syntax keyword openclQualifier __read_only __write_only __read_write
syntax keyword openclType uchar ushort uint ulong half sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t
syntax match openclType "\v<(u?char|u?short|u?int|u?long|half|float|double)(2|3|4|8|16)>"
syntax match openclType "\v<image[123]d(_array|_buffer)?(_msaa)?(_depth)?_t>"
syntax match openclConstant "\v<CLK_[A-Z0-9_]+>"

highlight default link openclQualifier StorageClass
highlight default link openclType Type
highlight default link openclConstant Constant
