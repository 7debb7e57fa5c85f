// Groups elements by key, in the order of each key's first occurrence.
#pragma once

#include <functional>
#include <map>
#include <vector>

namespace segkit::harness {

template <class T>
using Group = std::vector<const T*>;

template <class Range>
auto make_group(const Range& elements) {
  Group<typename Range::value_type> group;
  group.reserve(elements.size());
  for (const auto& element : elements) group.push_back(&element);
  return group;
}

template <class T, class GetKey>
std::vector<Group<T>> group_by(const Group<T>& elements, const GetKey& get_key) {
  std::vector<Group<T>> groups;
  std::map<std::decay_t<std::invoke_result_t<GetKey, const T&>>, size_t> index_by_key;
  for (const T* element : elements) {
    const auto [entry, is_new] = index_by_key.emplace(std::invoke(get_key, *element), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(element);
  }
  return groups;
}

}  // namespace segkit::harness
