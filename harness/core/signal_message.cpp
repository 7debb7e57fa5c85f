#include "core/signal_message.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

namespace segkit::harness {
namespace {

std::array<const SignalMessage*, NSIG> handlers{};

/// The handler needs an alternate stack, because the signal may be a stack overflow.
void install_alternate_stack() {
  static std::array<std::byte, 1U << 16U> memory;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
  stack = {.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

}  // namespace

SignalMessage::SignalMessage(std::initializer_list<int> signals, int descriptor, std::string message)
    : descriptor_(descriptor), message_(std::move(message)) {
  install_alternate_stack();
  for (const int signal : signals) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    // Keeps an existing disposition: a shell makes background jobs ignore SIGINT, and a sanitizer's handler
    // reports more about a crash.
    if (action.sa_handler != SIG_DFL) continue;
    handlers.at(signal) = this;
    action.sa_handler = handle_signal;
    action.sa_flags = SA_RESETHAND | SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
}

SignalMessage::~SignalMessage() {
  for (int signal = 0; signal < NSIG; ++signal) {
    if (handlers.at(signal) != this) continue;
    std::ignore = std::signal(signal, SIG_DFL);
    handlers.at(signal) = nullptr;
  }
}

void SignalMessage::handle_signal(int signal) {
  const SignalMessage& handler = *handlers[signal];
  std::ignore = write(handler.descriptor_, handler.message_.data(), handler.message_.size());
  std::ignore = raise(signal);
}

}  // namespace segkit::harness
