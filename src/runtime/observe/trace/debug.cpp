// What LIBOMPTARGET_DEBUG says beyond the lines of LIBOMPTARGET_INFO.
#include "observe/trace/lines.h"
#include "support/report.h"

namespace ferry::observe::trace {
namespace {

template <class... Arguments> void say(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
  printToStderr(std::string(debugPrefix) + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n');
}

std::string_view titleOf(const Construct &construct) {
  switch (construct.kind) {
  case Construct::Kind::Enter: return "data begin region";
  case Construct::Kind::Exit: return "data end region";
  case Construct::Kind::Update: return "data update region";
  case Construct::Kind::Region: return "target region";
  case Construct::Kind::Routine: break;
  }
  return construct.name ? construct.name : "a routine";
}

std::string_view wordFor(StorageChanged::Use use) {
  switch (use) {
  case StorageChanged::Use::Entry: return "mapped";
  case StorageChanged::Use::Private: return "private";
  case StorageChanged::Use::Routine: return "the program's";
  case StorageChanged::Use::Associated: return "associated";
  case StorageChanged::Use::Image: return "an image's";
  }
  return {};
}

class DebugListener final : public Listener {
  void on(const DeviceStarted &event) override {
    say("Device {} is ready to use: {} ({}), {} bytes", number(event.device), event.info.name, event.info.architecture,
        event.info.memoryBytes);
  }

  void on(const ImageLoaded &event) override {
    say("Loaded image {} of {} bytes on device {}", hex(HostAddress(event.image.data())), event.image.size(),
        number(event.device));
  }

  void on(const LibraryUnloading &event) override {
    say("Unloading the library at [{}, {})", hex(event.extent.begin), hex(event.extent.end));
  }

  bool readsClauses() const override { return true; }
  void on(const ClausesRead &event) override {
    for (size_t index = 0; const Clause &clause : event.clauses)
      say("Entry {:2}: Base={}, Begin={}, Size={}, Type={:#x}, Name={}", index++, hex(clause.base), hex(clause.begin),
          clause.bytes, clause.rawFlags, nameOf(clause.name));
  }

  void on(const ConstructRan &event) override {
    const Construct &construct = event.construct;
    say("{} {} for device {} ({}{} at {})", event.phase == Phase::Begin ? "Entering" : "Leaving", titleOf(construct),
        number(construct.device), languageOf(construct), construct.nowait ? ", nowait" : "",
        shortPlace(construct.site.place()));
  }

  void on(const StorageChanged &event) override {
    say("{} {} bytes of {} storage at {} on device {}, Name={}",
        event.change == StorageChanged::Change::Allocated ? "Took" : "Gave back", event.storage.size(),
        wordFor(event.use), hex(event.storage.begin), number(event.construct.device), nameOf(event.name));
  }

  void on(const Filled &event) override {
    say("Filled {} bytes at {} on device {}", event.range.size(), hex(event.range.begin),
        number(event.construct.device));
  }

  void on(const KernelRan &event) override {
    if (event.phase != Phase::Begin) return;
    say("Launching target execution {} with {} arguments, loop trip count {}",
        event.construct.name ? event.construct.name : "unknown", event.launch.arguments.size(), event.launch.tripCount);
    for (size_t index = 0; const std::uintptr_t word : event.launch.arguments)
      say("Argument {:2}: {}", index++, hex(word));
  }
};

} // namespace

Listener *makeDebugListener() { return new DebugListener; }

} // namespace ferry::observe::trace
