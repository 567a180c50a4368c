#include "check/turns.h"

#include "support/spin_lock.h"

#include <pthread.h>

#include <chrono>
#include <utility>

namespace ferry::check::turns {
namespace {

// A signal stops a running thread within microseconds. Any other meets it before its next instruction.
constexpr std::chrono::microseconds longestDelivery(50);

struct Thread {
  pthread_t handle{};
  Thread *next = nullptr;
  bool enlisted = false;
  // Either way it will not go on without having had the turn.
  std::atomic<bool> waiting = false, asked = false;
};

constinit thread_local Thread self;
constinit std::atomic<Thread *> holder = nullptr;
constinit Thread *firstEnlisted = nullptr;

void leave(void *) {
  take();
  for (Thread **link = &firstEnlisted; *link; link = &(*link)->next)
    if (*link == &self) {
      *link = self.next;
      break;
    }
  give();
}

// To register a C++ destructor takes the loader's lock, which the thread that launched the kernel may hold.
void leaveAtExit() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, leave);
    return made;
  }();
  pthread_setspecific(key, &self);
}

} // namespace

void take() {
  self.waiting = true;
  self.asked = false;
  Backoff backoff;
  for (Thread *seen = nullptr; !holder.compare_exchange_strong(seen, &self) && seen != &self; seen = nullptr)
    backoff.pause();
  self.waiting = false;
}

void give() {
  if (holder == &self) holder = nullptr;
}

void enlistThisThread() {
  if (std::exchange(self.enlisted, true)) return;
  leaveAtExit();
  self.handle = pthread_self();
  self.next = std::exchange(firstEnlisted, &self);
}

void dismissAll() {
  for (Thread *each = std::exchange(firstEnlisted, nullptr); each; each = each->next) each->enlisted = false;
}

void holdOthers() {
  bool sent = false;
  for (Thread *each = firstEnlisted; each; each = each->next)
    if (each != &self && !each->waiting && !each->asked.exchange(true)) {
      pthread_sigqueue(each->handle, SIGSEGV, {.sival_ptr = &holder});
      sent = true;
    }
  if (!sent) return;
  const auto deadline = std::chrono::steady_clock::now() + longestDelivery;
  for (const Thread *each = firstEnlisted; each; each = each->next)
    while (each != &self && !each->waiting && std::chrono::steady_clock::now() < deadline) __builtin_ia32_pause();
}

bool holdIfAsked(const siginfo_t &info) {
  if (info.si_code != SI_QUEUE || info.si_value.sival_ptr != &holder) return false;
  const bool hadTurn = holder == &self;
  take();
  if (!hadTurn) give();
  return true;
}

} // namespace ferry::check::turns
