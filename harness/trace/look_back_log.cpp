#include "trace/look_back_log.hpp"

namespace segkit::harness {

void LookBackLog::start_kernel(std::vector<Step>& steps) {
  steps_ = &steps;
  published_addresses_.clear();
  published_owners_.clear();
  missed_.clear();
}

void LookBackLog::publish(Observer::Thread thread, const void* address) {
  const std::optional<Descriptor> descriptor = find_descriptor(address);
  if (!descriptor) return;
  published_addresses_.insert(address);
  published_owners_.insert(descriptor->owner());
  missed_.erase(thread.block);
  add(thread.block, "publishes the " + std::string(descriptor->label.content) + " of", *descriptor);
}

void LookBackLog::poll(Observer::Thread thread, const void* address) {
  const std::optional<Descriptor> descriptor = find_descriptor(address);
  if (!descriptor) return;
  if (published_addresses_.contains(address)) {
    add(thread.block, "finds the " + std::string(descriptor->label.content) + " of", *descriptor);
    return;
  }
  // A failed poll is omitted if the tile has published its other descriptor, or if the block has polled it
  // before.
  if (!published_owners_.contains(descriptor->owner()) &&
      missed_[thread.block].insert(descriptor->owner()).second)
    add(thread.block, "has nothing yet from", *descriptor);
}

std::optional<LookBackLog::Descriptor> LookBackLog::find_descriptor(const void* address) const {
  for (const auto& [descriptors, label] : labels_) {
    if (descriptors.contains(address)) return Descriptor{label, descriptors.get_index(address)};
  }
  return std::nullopt;
}

/// The lanes of a warp poll concurrently, so consecutive equal actions of one block are merged into one step.
void LookBackLog::add(int block, const std::string& action, const Descriptor& descriptor) {
  for (auto step = steps_->rbegin(); step != steps_->rend() && step->block == block; ++step) {
    if (step->action == action && step->owner == descriptor.label.owner) {
      step->owners.insert(descriptor.number);
      return;
    }
    if (step->action.starts_with("publishes")) break;
  }
  steps_->push_back({block, action, descriptor.label.owner, {descriptor.number}});
}

}  // namespace segkit::harness
