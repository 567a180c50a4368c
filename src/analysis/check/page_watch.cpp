#include "check/page_watch.h"

#include "check/process.h"
#include "check/turns.h"

#include <llvm/Support/SaveAndRestore.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

namespace ferry::check::watch {
namespace {

// A step takes two signals and two system calls.
constexpr int mostStepsInWatch = 1200, mostStoresInSpan = 2;
constexpr std::size_t widestStore = 64;
// x86-64: in the flags register, and in a page fault's error code.
constexpr greg_t trapFlag = 0x100, faultByStore = 2;

struct Watched {
  Span *span;
  std::vector<std::uint8_t> values;
  int stores = 0;
  bool open = true;
};

// Guarded by the turn, which a thread keeps from its fault to the end of its step.
struct Watch {
  std::vector<Watched> spans;
  int stepsLeft = 0;
  // Each watch earns a few, so a program whose suspect bytes are never read is not slowed for long.
  int stepsInReserve = 4 * mostStepsInWatch;
  std::uint64_t closings = 0;
  struct sigaction formerFault{}, formerTrap{};
};

constinit std::atomic<bool> running = false;

Watch &theWatch() {
  static auto *watch = new Watch;
  return *watch;
}

// The pages that this thread has opened for one instruction.
constinit thread_local std::array<HostAddress, 4> stepping{};
constinit thread_local std::uint64_t closingsSeen = 0;

HostRange pagesOf(HostRange range) {
  return {HostAddress(range.begin.bits() & -pageBytes), HostAddress((range.end.bits() + pageBytes - 1) & -pageBytes)};
}

void protect(HostRange pages, bool watched) {
  mprotect(pages.begin.pointer(), pages.size(), watched ? PROT_NONE : PROT_READ | PROT_WRITE);
}

bool isWatched(HostAddress address) {
  return std::ranges::any_of(
      theWatch().spans, [&](const Watched &each) { return each.open && pagesOf(each.span->range).contains(address); });
}

void close(Watched &closed) {
  if (!std::exchange(closed.open, false)) return;
  ++theWatch().closings;
  const HostRange pages = pagesOf(closed.span->range);
  protect(pages, false);
  for (const Watched &each : theWatch().spans)
    if (each.open && pagesOf(each.span->range).overlaps(pages)) protect(pagesOf(each.span->range), true);
}

void judge(Watched &watched, HostAddress address, HostAddress code, bool byStore) {
  Span &span = *watched.span;
  const std::size_t offset = address - span.range.begin;
  if (!span.suspect.empty()) {
    if (byStore) {
      std::fill_n(span.suspect.begin() + offset, std::min(widestStore, span.range.size() - offset), false);
      if (++watched.stores == mostStoresInSpan) close(watched);
      return;
    }
    // A store that starts before the span goes unseen.
    if (!span.suspect[offset] || watched.values[offset] != *static_cast<std::uint8_t *>(address.pointer())) return;
  }
  span.touched = address;
  span.code = code + 1;
  span.byStore = byStore;
  span.byLauncher = thisThread.inKernel;
  close(watched);
}

void passOn(const struct sigaction &former, int signal, siginfo_t *info, void *context) {
  if (former.sa_flags & SA_SIGINFO) return former.sa_sigaction(signal, info, context);
  if (former.sa_handler != SIG_DFL && former.sa_handler != SIG_IGN) return former.sa_handler(signal);
  sigaction(signal, &former, nullptr);
  raise(signal);
}

// False if the fault is not the watch's doing.
bool takeFault(HostAddress address, mcontext_t &machine) {
  Watch &watch = theWatch();
  // Unless nothing has been closed since this thread last came here, the page may have been watched at the fault.
  if (!isWatched(address)) return std::exchange(closingsSeen, watch.closings) != watch.closings;
  const HostRange page = pagesOf(HostRange::of(address, 1));
  turns::holdOthers();
  protect(page, false);
  for (Watched &each : watch.spans)
    if (each.open && each.span->range.contains(address))
      judge(each, address, HostAddress(machine.gregs[REG_RIP]), (machine.gregs[REG_ERR] & faultByStore) != 0);

  auto *slot = std::ranges::find(stepping, HostAddress());
  if (--watch.stepsLeft <= 0 || slot == stepping.end()) std::ranges::for_each(watch.spans, close);
  if (!isWatched(address)) return true;
  protect(page, false);
  *slot = page.begin;
  machine.gregs[REG_EFL] |= trapFlag;
  return true;
}

void endStep(mcontext_t &machine) {
  machine.gregs[REG_EFL] &= ~trapFlag;
  for (const HostAddress page : std::exchange(stepping, {}))
    if (page && isWatched(page)) protect(HostRange::of(page, pageBytes), true);
  turns::give();
}

void onFault(int signal, siginfo_t *info, void *context) {
  const llvm::SaveAndRestore error(errno);
  if (turns::holdIfAsked(*info)) return;
  mcontext_t &machine = static_cast<ucontext_t *>(context)->uc_mcontext;
  turns::take();
  const bool taken = info->si_code == SEGV_ACCERR && takeFault(HostAddress(info->si_addr), machine);
  if (!taken || !stepping[0]) endStep(machine);
  if (!taken) passOn(theWatch().formerFault, signal, info, context);
}

void onTrap(int signal, siginfo_t *info, void *context) {
  if (info->si_code != TRAP_TRACE) return passOn(theWatch().formerTrap, signal, info, context);
  endStep(static_cast<ucontext_t *>(context)->uc_mcontext);
}

// The handlers stay, since a thread may be in the middle of a step when a watch stops.
void install(int signal, void (*handler)(int, siginfo_t *, void *), struct sigaction &former) {
  struct sigaction ours{}, present{};
  ours.sa_sigaction = handler;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &ours, &present);
  if (present.sa_sigaction != handler) former = present;
}

} // namespace

bool start(std::vector<Span> &spans) {
  Watch &watch = theWatch();
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGTRAP)) return false;

  std::vector<Watched> watched;
  for (Span &span : spans) {
    const auto *bytes = static_cast<const std::uint8_t *>(span.range.begin.pointer());
    watched.push_back({&span, {bytes, bytes + span.suspect.size()}});
  }
  install(SIGSEGV, onFault, watch.formerFault);
  install(SIGTRAP, onTrap, watch.formerTrap);
  turns::take();
  turns::enlistThisThread();
  running = true;
  watch.spans.swap(watched);
  watch.stepsInReserve += 16;
  watch.stepsLeft = std::min(watch.stepsInReserve, mostStepsInWatch);
  watch.stepsInReserve -= watch.stepsLeft;
  for (const Span &span : spans) protect(pagesOf(span.range), true);
  turns::give();
  return true;
}

void threadJoins() noexcept {
  if (!running) return;
  turns::take();
  if (running) turns::enlistThisThread();
  turns::give();
}

void stop() {
  Watch &watch = theWatch();
  turns::take();
  std::ranges::for_each(watch.spans, close);
  watch.stepsInReserve += std::max(std::exchange(watch.stepsLeft, 0), 0);
  running = false;
  turns::dismissAll();
  turns::give();
}

} // namespace ferry::check::watch
