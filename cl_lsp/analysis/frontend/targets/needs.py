"""Which extension, feature or version of OpenCL C a built-in name needs."""

import re

from cl_lsp.devices.language import FEATURES_OF_2_0, SUB_GROUPS

FP16 = "cl_khr_fp16"
INT64 = "__opencl_c_int64"
GENERIC = "__opencl_c_generic_address_space"

_WIDTH = r"(?:2|3|4|8|16)"
_SCAN = r"(?:reduce|scan_(?:in|ex)clusive)"
_COLLECTIVE = rf"(?:all|any|broadcast|{_SCAN}_(?:add|min|max))"
_SEQUENTIAL = r"atomic_(?:load|store|exchange|fetch_[a-z]+|compare_exchange_[a-z]+|flag_(?:test_and_set|clear))"
_DOUBLE_CONSTANT = r"M_(?:E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)"
_SUB_GROUP_QUERY = r"get_(?:max_|num_|enqueued_num_)?sub_group(?:s|_size|_id|_local_id)"
_BALLOT = r"sub_group_(?:(?:inverse_)?ballot\w*|broadcast_first|non_uniform_broadcast)"
_NAMES = {
    "cl_khr_fp64": rf"(?:convert_|as_|atomic_)?double{_WIDTH}?(?:_rt[eznp])?|DBL_\w+|{_DOUBLE_CONSTANT}",
    FP16: rf"(?:convert_|as_)?half{_WIDTH}?(?:_rt[eznp])?|(?:read|write)_imageh",
    INT64: rf"(?:convert_|as_)?u?long{_WIDTH}?(?:_sat)?(?:_rt[eznp])?",
    SUB_GROUPS: rf"sub_group_(?:barrier|{_COLLECTIVE})|{_SUB_GROUP_QUERY}",
    "cl_khr_subgroup_ballot": rf"{_BALLOT}|get_sub_group_\w\w_mask",
    "cl_khr_subgroup_clustered_reduce": r"sub_group_clustered_reduce_\w+",
    "cl_khr_subgroup_non_uniform_arithmetic": rf"sub_group_non_uniform_{_SCAN}_\w+",
    "cl_khr_subgroup_non_uniform_vote": r"sub_group_(?:elect|non_uniform_(?:all|any|all_equal))",
    "cl_khr_subgroup_rotate": r"sub_group_(?:clustered_)?rotate",
    "cl_khr_subgroup_shuffle": r"sub_group_shuffle(?:_xor)?",
    "cl_khr_subgroup_shuffle_relative": r"sub_group_shuffle_(?:up|down)",
    "cl_khr_extended_bit_ops": r"bitfield_(?:insert|extract_(?:un)?signed)|bit_reverse",
    "cl_khr_integer_dot_product": r"dot_(?:acc_sat|(?:acc_sat_)?4x8packed_\w+)",
    "cl_khr_kernel_clock": r"clock_read_(?:hilo_)?(?:device|work_group|sub_group)",
    "cl_khr_depth_images": r"image2d_(?:array_)?depth_t",
    "cl_khr_gl_msaa_sharing": r"image2d_(?:array_)?msaa_(?:depth_)?t|get_image_num_samples",
    "cl_khr_mipmap_image": r"get_image_num_mip_levels",
    "cl_khr_extended_async_copies": r"async_work_group_copy_(?:2D2D|3D3D)",
    "cl_khr_async_work_group_copy_fence": r"async_work_group_copy_fence",
    "cl_khr_work_group_uniform_arithmetic": rf"work_group_{_SCAN}_(?:mul|(?:logical_)?(?:and|or|xor))",
    "cl_intel_subgroups": r"intel_sub_group_(?:shuffle|block_|broadcast|reduce_|scan_)\w*",
    "cl_intel_device_side_avc_motion_estimation": r"intel_sub_group_avc_\w+",
    "cl_intel_bfloat16_conversions": r"intel_convert_\w*bfloat16\w+",
    "cl_amd_media_ops": r"amd_(?:bitalign|bytealign|lerp|sad(?:4|hi)?|pack|unpack\d)",
    "cl_amd_media_ops2": r"amd_(?:bf[em]|(?:m|q|mq)sad|sad[dw]|m\w+3)",
    "__opencl_c_work_group_collective_functions": rf"work_group_{_COLLECTIVE}",
    GENERIC: r"to_(?:global|local|private)|get_fence|__generic",
    "__opencl_c_pipes": r"pipe|reserve_id_t|(?:(?:work|sub)_group_)?(?:reserve_|commit_)?(?:read|write)_pipe",
    "__opencl_c_device_enqueue": r"enqueue_(?:kernel|marker)|get_default_queue"
    r"|ndrange_\dD|(?:ndrange|queue|clk_event)_t",
    "__opencl_c_atomic_order_seq_cst": rf"memory_order_seq_cst|{_SEQUENTIAL}",
    "__opencl_c_atomic_scope_device": _SEQUENTIAL,
    "__opencl_c_atomic_scope_all_devices": r"memory_scope_all_(?:svm_)?devices",
}
_ANY_NAME = re.compile("|".join(_NAMES.values()))
_PATTERNS = {macro: re.compile(names) for macro, names in _NAMES.items()}

# What OpenCL C 2.0 added, besides the names of the features above.
_CORE_OF_2_0 = re.compile(
    r"work_group_barrier|get_(?:global|local)_linear_id|get_enqueued_local_size|ctz|CLK_IMAGE_MEM_FENCE"
    r"|atomic_(?:u?int|u?long|float|double|flag\w*|size_t|init|\w+_explicit|work_item_fence)"
    r"|memory_(?:order|scope)\w*|ATOMIC_(?:VAR|FLAG)_INIT"
)


def needed_by(name: str) -> list[str]:
    """Returns the macros of the extensions and features without which the built-in does not exist."""
    if not _ANY_NAME.fullmatch(name):
        return []
    return [macro for macro, names in _PATTERNS.items() if names.fullmatch(name)]


def needs_2_0(name: str) -> bool:
    return bool(_CORE_OF_2_0.fullmatch(name)) or any(macro in FEATURES_OF_2_0 for macro in needed_by(name))
