// The interop construct. Its `nowait` is allowed to wait, and does.
#include "abi/openmp/interop.h"

#include "abi/openmp/device_choice.h"
#include "platform/fatal.h"

#include <utility>

using namespace ferry;
using namespace ferry::openmp;

namespace {

struct Context {
  enum class Flag : std::uint32_t { Implicit = 1 };

  std::uint32_t version;
  Flags<Flag> flags;
  std::int32_t thread;
};

struct Dependences {
  std::int32_t count, noAliasCount;
  void *list, *noAliasList;
};

class ImplicitInterops {
public:
  static std::vector<Interop *> ownedBy(std::int32_t thread) {
    const std::lock_guard guard(lock);
    std::vector<Interop *> owned = all();
    std::erase_if(owned, [&](const Interop *interop) { return interop->implicitOwner != thread; });
    return owned;
  }
  static void add(Interop *interop) {
    const std::lock_guard guard(lock);
    all().push_back(interop);
  }

private:
  static std::vector<Interop *> &all() {
    static auto *list = new std::vector<Interop *>;
    return *list;
  }
  static inline constinit SpinLock lock;
};

template <class Body>
auto runInterop(const Ident *ident, const Context &context, const Dependences *dependences, Body body) noexcept {
  Construct construct{.site = Site::ofText(ident ? ident->source : nullptr), .name = "interop"};
  try {
    if (dependences)
      waitForDependences(ident, context.thread, dependences->count, dependences->list, dependences->noAliasCount,
                         dependences->noAliasList);
    return body(construct);
  } catch (...) {
    abortOnCurrentException(construct);
  }
}

void complete(Interop &interop) {
  if (interop.queue) interop.queue->wait();
  for (const auto &[callback, data] : std::exchange(interop.callbacks, {})) callback(&interop, data);
}

Interop *create(const Ident *ident, bool synchronises, std::int64_t number, const Context &context,
                const Dependences *dependences) {
  return runInterop(ident, context, dependences, [&](Construct &construct) -> Interop * {
    OffloadDevice *device = deviceForConstruct(construct, number);
    if (!device) return nullptr;
    const bool implicit = context.flags.any(Context::Flag::Implicit);
    if (implicit)
      for (Interop *existing : ImplicitInterops::ownedBy(context.thread))
        if (&existing->device == &device->device && (existing->queue != nullptr) == synchronises) return existing;
    auto *interop = new Interop{device->device, synchronises ? &device->device.borrowQueue() : nullptr};
    if (implicit) {
      interop->implicitOwner = context.thread;
      ImplicitInterops::add(interop);
    }
    return interop;
  });
}

int use(const Ident *ident, Interop *interop, const Context &context, const Dependences *dependences, bool releases) {
  return runInterop(ident, context, dependences, [&](const Construct &) {
    if (!interop) return -1;
    complete(*interop);
    if (!releases || interop->implicitOwner) return 0;
    if (interop->queue) interop->device.returnQueue(*interop->queue);
    delete interop;
    return 0;
  });
}

} // namespace

FERRY_EXPORT void __tgt_interop_init(const Ident *ident, std::int32_t thread, Interop **interop, std::int32_t type,
                                     std::int32_t device, std::int32_t count, void *list) noexcept {
  constexpr std::int32_t targetSync = 2;
  const Dependences dependences{count, 0, list, nullptr};
  *interop = create(ident, type == targetSync, device, {0, {}, thread}, &dependences);
}

FERRY_EXPORT void __tgt_interop_use(const Ident *ident, std::int32_t thread, Interop **interop, std::int32_t /*device*/,
                                    std::int32_t count, void *list) noexcept {
  const Dependences dependences{count, 0, list, nullptr};
  use(ident, *interop, {0, {}, thread}, &dependences, false);
}

FERRY_EXPORT void __tgt_interop_destroy(const Ident *ident, std::int32_t thread, Interop **interop,
                                        std::int32_t /*device*/, std::int32_t count, void *list) noexcept {
  const Dependences dependences{count, 0, list, nullptr};
  use(ident, std::exchange(*interop, nullptr), {0, {}, thread}, &dependences, true);
}

// A device has one foreign runtime, so preferences change nothing.
FERRY_EXPORT Interop *__tgt_interop_get(const Ident *ident, std::int32_t type, std::int64_t device,
                                        std::int32_t /*preferenceCount*/, const void * /*preferences*/,
                                        const Context *context, const Dependences *dependences) noexcept {
  constexpr std::int32_t targetSync = 1;
  return create(ident, type == targetSync, device, *context, dependences);
}

FERRY_EXPORT int __tgt_interop_use60(const Ident *ident, Interop *interop, const Context *context,
                                     const Dependences *dependences) noexcept {
  return use(ident, interop, *context, dependences, false);
}

FERRY_EXPORT int __tgt_interop_release(const Ident *ident, Interop *interop, const Context *context,
                                       const Dependences *dependences) noexcept {
  return use(ident, interop, *context, dependences, true);
}

// libomp calls it where a thread's tasks must be complete.
FERRY_EXPORT void __tgt_target_sync(const Ident *ident, std::int32_t thread) noexcept {
  runInterop(ident, {}, nullptr, [&](const Construct &) {
    for (Interop *interop : ImplicitInterops::ownedBy(thread)) complete(*interop);
  });
}

FERRY_EXPORT int ompx_interop_add_completion_callback(Interop *interop, Interop::Callback callback,
                                                      void *data) noexcept {
  constexpr int otherError = -6;
  if (!interop || !callback) return otherError;
  return runInterop(nullptr, {}, nullptr, [&](const Construct &) {
    interop->callbacks.emplace_back(callback, data);
    return 0;
  });
}
