// Writes a message from a signal handler.
#pragma once

#include <string>

namespace segkit::harness {

/// During the object's lifetime, each of `signals` writes `message` to a file descriptor and then takes its
/// default action. The process ends immediately, because a hung kernel would block an orderly shutdown.
class SignalMessage {
 public:
  SignalMessage(std::initializer_list<int> signals, int descriptor, std::string message);
  SignalMessage(const SignalMessage&) = delete;
  SignalMessage& operator=(const SignalMessage&) = delete;
  ~SignalMessage();

 private:
  static void handle_signal(int signal);

  int descriptor_;
  std::string message_;
};

}  // namespace segkit::harness
