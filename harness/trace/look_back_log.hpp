// Converts the stores and polls of a decoupled look-back into steps, using the labels of its tile
// descriptors.
#pragma once

#include <deque>
#include <set>

#include "trace/region.hpp"
#include "trace/trace.hpp"

namespace segkit::harness {

class LookBackLog {
 public:
  void label(Region descriptors, Observer::Label label) { labels_.emplace_front(descriptors, label); }
  /// Clears all state except the labels, and appends further steps to `steps`.
  void start_kernel(std::vector<Step>& steps);

  void publish(Observer::Thread thread, const void* address);
  void poll(Observer::Thread thread, const void* address);

 private:
  using Owner = std::pair<std::string_view, int64_t>;

  struct Descriptor {
    Observer::Label label;
    int64_t number;

    [[nodiscard]] Owner owner() const { return {label.owner, number}; }
  };

  [[nodiscard]] std::optional<Descriptor> find_descriptor(const void* address) const;
  void add(int block, const std::string& action, const Descriptor& descriptor);

  /// Newest first, because a workspace may be reused.
  std::deque<std::pair<Region, Observer::Label>> labels_;
  std::vector<Step>* steps_ = nullptr;
  std::set<const void*> published_addresses_;
  std::set<Owner> published_owners_;
  /// By block: the owners that it polled in vain since it last published.
  std::map<int, std::set<Owner>> missed_;
};

}  // namespace segkit::harness
