// Barriers and the collective functions.
#pragma once

namespace sycl::_V1 {

template <class Group> void group_barrier(Group, memory_scope = Group::fence_scope);

template <class Group, class T> T group_broadcast(Group, T);
template <class Group, class T, class Index> T group_broadcast(Group, T, Index source);
template <class Group, class T> T shift_group_left(Group, T, typename Group::linear_id_type = 1);
template <class Group, class T> T shift_group_right(Group, T, typename Group::linear_id_type = 1);
template <class Group, class T> T permute_group_by_xor(Group, T, typename Group::linear_id_type mask);
template <class Group, class T> T select_from_group(Group, T, typename Group::id_type source);

#define CLLSP_VOTE(name)                                                                          \
  template <class Group> bool name##_group(Group, bool);                                          \
  template <class Group, class T, class Predicate> bool name##_group(Group, T, Predicate);        \
  template <class Group, class Pointer, class Predicate> bool joint_##name(Group, Pointer, Pointer, Predicate);
CLLSP_VOTE(any_of)
CLLSP_VOTE(all_of)
CLLSP_VOTE(none_of)
#undef CLLSP_VOTE

template <class Group, class T, class Operation> T reduce_over_group(Group, T, Operation);
template <class Group, class V, class T, class Operation> T reduce_over_group(Group, V, T initial, Operation);
template <class Group, class Pointer, class Operation>
std::decay_t<decltype(*std::declval<Pointer>())> joint_reduce(Group, Pointer, Pointer, Operation);
template <class Group, class Pointer, class T, class Operation> T joint_reduce(Group, Pointer, Pointer, T initial, Operation);

template <class Group, class T, class Operation> T exclusive_scan_over_group(Group, T, Operation);
template <class Group, class V, class T, class Operation> T exclusive_scan_over_group(Group, V, T initial, Operation);
template <class Group, class T, class Operation> T inclusive_scan_over_group(Group, T, Operation);
template <class Group, class V, class Operation, class T> T inclusive_scan_over_group(Group, V, Operation, T initial);
template <class Group, class In, class Out, class... Rest> Out joint_exclusive_scan(Group, In, In, Out, Rest...);
template <class Group, class In, class Out, class... Rest> Out joint_inclusive_scan(Group, In, In, Out, Rest...);

}  // namespace sycl::_V1
