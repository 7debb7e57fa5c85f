// `makecontext` is used once per fiber, to enter the new stack. Later switches use `__builtin_setjmp` and
// `__builtin_longjmp`, which are 20 times faster than `swapcontext` because they do not save the signal mask.
#include "fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <new>

// These weak symbols are null without ASan. They are declared here because clang may be installed without the
// sanitizer headers.
// NOLINTBEGIN(bugprone-reserved-identifier): these are ASan's names.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack, size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_stack,
                                                   size_t* old_bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* memory, size_t bytes);
/// Use-after-return detection would allocate a fake stack of several megabytes per fiber.
[[gnu::weak]] const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace segkit::inline emulated::emulator {
namespace {

constexpr size_t guard_bytes = size_t{64} * 1024;  // A multiple of every system's page size.
constexpr size_t stack_bytes = size_t{256} * 1024;

/// Staggers the stack tops. Page-aligned stacks would all map to the same few sets of the CPU's cache.
size_t get_next_stack_offset() {
  thread_local size_t fiber_count = 0;
  return fiber_count++ % 64 * 320;
}

void start_asan_switch(const void* stack, size_t bytes, void** fake_stack) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(fake_stack, stack, bytes);
}

void finish_asan_switch(void* fake_stack, const void** old_stack, size_t* old_bytes) {
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(fake_stack, old_stack, old_bytes);
}

// The jump must be opaque to the optimizer. It is not instrumented, because ASan would treat it as an
// exception and unpoison the redzones of the suspended stack.
// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): for clang, noinline is enough.
[[gnu::noipa, gnu::noinline, gnu::no_sanitize_address]] void jump_to(void** buffer) {
  __builtin_longjmp(buffer, 1);
}

}  // namespace

thread_local Fiber* Fiber::starting_fiber_ = nullptr;

Fiber& Fiber::get_host() {
  thread_local Fiber host;
  return host;
}

Fiber::Fiber(void (*entry)())
    : entry_(entry),
      mapping_(static_cast<char*>(mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      stack_bytes_(stack_bytes - get_next_stack_offset()) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(mapping_, guard_bytes, PROT_NONE);
  stack_ = mapping_ + guard_bytes;
  initialize_context();
}

Fiber::~Fiber() {
  if (mapping_ == nullptr) return;
  if (__asan_unpoison_memory_region != nullptr)  // Frames that never returned leave redzones.
    __asan_unpoison_memory_region(stack_, stack_bytes_);
  munmap(mapping_, guard_bytes + stack_bytes);
}

/// Runs `run_trampoline` on the new stack until it switches back, which initializes `jump_buffer_`.
void Fiber::initialize_context() {
  starting_fiber_ = this;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = mapping_ + guard_bytes, .ss_flags = 0, .ss_size = stack_bytes_};
  context.uc_link = nullptr;
  makecontext(&context, run_trampoline, 0);
  void** const host_jump_buffer = get_host().jump_buffer_;
  void* fake_stack = nullptr;
  start_asan_switch(stack_, stack_bytes_, &fake_stack);
  if (__builtin_setjmp(host_jump_buffer) == 0) setcontext(&context);
  finish_asan_switch(fake_stack, nullptr, nullptr);
}

void Fiber::run_trampoline() {
  Fiber& self = *starting_fiber_;
  finish_asan_switch(nullptr, &get_host().stack_, &get_host().stack_bytes_);
  self.switch_to(get_host());
  self.entry_();
}

void Fiber::switch_to(Fiber& next) {
  void* fake_stack = nullptr;
  start_asan_switch(next.stack_, next.stack_bytes_, &fake_stack);
  if (__builtin_setjmp(jump_buffer_) == 0) jump_to(next.jump_buffer_);
  finish_asan_switch(fake_stack, nullptr, nullptr);
}

}  // namespace segkit::inline emulated::emulator
