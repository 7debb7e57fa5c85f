// An append-only file with an exclusive lock. Failures are `InputError`s that name the file.
#pragma once

#include <string>

namespace segkit::harness {

class LockedFile {
 public:
  /// Creates the file if it does not exist. The lock is released however the process ends.
  explicit LockedFile(std::string path);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  /// Removes the file if it is empty.
  ~LockedFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// After `append`, `text` survives a crash of the process. After `sync`, it survives a crash of the
  /// machine.
  void append(std::string_view text) const;
  void sync() const;
  void truncate(size_t bytes) const;

 private:
  void require(bool succeeded) const;

  std::string path_;
  int descriptor_;
};

}  // namespace segkit::harness
