#include "results/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/error.hpp"

namespace segkit::harness {

LockedFile::LockedFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  require(descriptor_ >= 0);
  // Other errors are ignored, because some cluster file systems do not support locks.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError("another run is writing " + path_ + "; use another --out");
  }
}

LockedFile::~LockedFile() {
  if (lseek(descriptor_, 0, SEEK_END) == 0) unlink(path_.c_str());
  close(descriptor_);
}

void LockedFile::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.begin(), text.size());
    require(written > 0);
    text.remove_prefix(written);
  }
}

void LockedFile::sync() const { require(fdatasync(descriptor_) == 0); }

void LockedFile::truncate(size_t bytes) const {
  require(ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0);
}

void LockedFile::require(bool succeeded) const {
  if (!succeeded) throw InputError("cannot write " + path_ + ": " + std::generic_category().message(errno));
}

}  // namespace segkit::harness
