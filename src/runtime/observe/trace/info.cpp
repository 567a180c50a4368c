#include "mapping/data_environment.h"
#include "mapping/map_list.h"
#include "observe/trace/lines.h"
#include "support/environment.h"
#include "support/report.h"

#include <llvm/ADT/StringRef.h>

namespace ferry::observe::trace {
namespace {

constinit std::atomic<std::uint32_t> selected = 0;
constinit std::atomic<bool> debugging = false;

bool wants(Info info) { return debugging || Flags<Info>(selected.load()).any(info); }

std::string prefix(DeviceId device, std::string_view component = "omptarget") {
  return debugging ? std::string(debugPrefix) : fmt::format("{} device {} info: ", component, number(device));
}

template <class... Arguments>
void say(DeviceId device, fmt::format_string<Arguments...> format, Arguments &&...arguments) {
  printToStderr(prefix(device) + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n');
}

std::string countText(std::uint64_t count) { return count >= Entry::saturated ? "INF" : std::to_string(count); }

// LLVM has no count of its own for running regions.
std::string dynamicCount(const Entry &entry) {
  return countText(entry.permanent() ? Entry::saturated : std::uint64_t{entry.dynamicCount} + entry.regionCount);
}

std::string headline(const Construct &construct) {
  const std::string_view language = languageOf(construct);
  // LLVM 22's words, with its spelling of "begin".
  const auto entryPoint = [&](const char *stem) {
    if (construct.language != Construct::Language::OpenMP) return std::string();
    return fmt::format(" with {}{}_mapper", stem, construct.nowait ? "_nowait" : "");
  };
  switch (construct.kind) {
  case Construct::Kind::Enter: return fmt::format("Entering {} data region{}", language, entryPoint("being"));
  case Construct::Kind::Exit: return fmt::format("Exiting {} data region{}", language, entryPoint("end"));
  case Construct::Kind::Update:
    return fmt::format("Updating data within the {} data region{}", language, entryPoint("update"));
  case Construct::Kind::Region: return fmt::format("Entering {} kernel", language);
  case Construct::Kind::Routine: break;
  }
  return fmt::format("Calling {} routine", language);
}

void sayExists(DeviceId device, const Entry &entry, HostRange range, std::string_view action, bool onHoldCount) {
  say(device,
      "Mapping exists with HstPtrBegin={}, TgtPtrBegin={}, Size={}, DynRefCount={}{}, HoldRefCount={}{}, Name={}",
      hex(range.begin), hex(entry.deviceAddressOf(range.begin)), range.size(), dynamicCount(entry),
      onHoldCount ? "" : action, countText(entry.holdCount), onHoldCount ? action : "", nameOf(entry.name));
}

std::string actionOf(const EntryChanged &event) {
  if (event.change == EntryChanged::Change::Referenced) return " (incremented)";
  return fmt::format(" ({}{})", event.change == EntryChanged::Change::Reset ? "reset" : "decremented",
                     event.entry.referenced() ? "" : ", delayed deletion");
}

class InfoListener final : public Listener {
  bool readsClauses() const override { return true; }
  void on(const ClausesRead &event) override {
    if (!wants(Info::Arguments)) return;
    const std::string start = prefix(event.construct.device);
    std::string text = fmt::format("{}{} at {} with {} arguments:\n", start, headline(event.construct),
                                   shortPlace(event.construct.site.place()), event.clauses.size());
    for (const Clause &clause : event.clauses)
      text += fmt::format("{}{}({})[{}] {}\n", start, clause.type, nameOf(clause.name), clause.bytes,
                          clause.implicit ? "(implicit)" : "");
    printToStderr(text);
  }

  void on(const ConstructRan &event) override {
    if (!event.environment) return;
    if (event.phase == Phase::Begin)
      sayUnchangedItems(event);
    else if (wants(Info::Table))
      printToStderr(describeTable(event.construct.device, event.construct.site, event.environment->entries()));
  }

  // Those for which no entry will change: the items of an update, and data that kernels use where it is.
  static void sayUnchangedItems(const ConstructRan &event) {
    const Construct &construct = event.construct;
    const bool updates = construct.kind == Construct::Kind::Update && wants(Info::MappingExists);
    const bool enters = construct.kind == Construct::Kind::Enter || construct.kind == Construct::Kind::Region;
    const bool shares = enters && event.environment->sharesHostMemory() && wants(Info::MappingChanged);
    if (!updates && !shares) return;
    for (const MapItem &item : event.list->items) {
      const std::optional<Entry> entry = event.environment->find(item.range);
      if (entry && updates) sayExists(construct.device, *entry, item.range, " (update suppressed)", false);
      if (!entry && shares && !item.range.empty() && !item.flags.any(Map::Close))
        say(construct.device, "Return HstPtrBegin {} Size={} for unified shared memory", hex(item.range.begin),
            item.range.size());
    }
  }

  void on(const EntryChanged &event) override {
    const Entry &entry = event.entry;
    const DeviceId device = event.construct.device;
    if (event.change == EntryChanged::Change::Made) {
      if (!wants(Info::MappingChanged)) return;
      say(device,
          "Creating new map entry with HstPtrBase={0}, HstPtrBegin={1}, TgtAllocBegin={2}, TgtPtrBegin={2}, Size={3}, "
          "DynRefCount={4}, HoldRefCount={5}, Name={6}",
          hex(entry.base), hex(entry.host.begin), hex(entry.device), entry.host.size(), dynamicCount(entry),
          countText(entry.holdCount), nameOf(entry.name));
    } else if (event.change == EntryChanged::Change::Removed) {
      if (!wants(Info::MappingChanged)) return;
      say(device, "Removing map entry with HstPtrBegin={}, TgtPtrBegin={}, Size={}, Name={}", hex(entry.host.begin),
          hex(entry.device), entry.host.size(), nameOf(entry.name));
    } else if (wants(Info::MappingExists)) {
      sayExists(device, entry, entry.host, actionOf(event),
                event.hold && event.construct.kind != Construct::Kind::Region);
    }
  }

  void on(const ItemAbsent &event) override {
    if (wants(Info::Absent))
      say(event.construct.device, "variable {} does not have a valid device counterpart", nameOf(event.item.name));
  }

  void on(const Transferred &event) override {
    const bool fromHost = event.fromDevice == DeviceId::Host, toHost = event.toDevice == DeviceId::Host;
    if (event.phase != Phase::Begin || (fromHost && toHost) || !wants(Info::Transfer)) return;
    say(fromHost ? event.toDevice : event.fromDevice,
        "Copying data from {} to {}, {}Ptr={}, {}Ptr={}, Size={}, Name={}{}", fromHost ? "host" : "device",
        toHost ? "host" : "device", fromHost ? "Hst" : "Tgt", hex(event.from), toHost ? "Hst" : "Tgt", hex(event.to),
        event.bytes * event.rows, nameOf(event.name), event.rows > 1 ? fmt::format(", Rows={}", event.rows) : "");
  }

  void on(const KernelRan &event) override {
    if (event.phase != Phase::Begin || !wants(Info::Kernel)) return;
    const auto &[teams, threads, mode] = event.geometry;
    printToStderr(fmt::format("{}Launching kernel {} with [{},{},{}] blocks and [{},{},{}] threads in {} mode\n",
                              prefix(event.construct.device, "\"PluginInterface\""),
                              event.construct.name ? event.construct.name : "unknown", teams[0], teams[1], teams[2],
                              threads[0], threads[1], threads[2], mode));
  }
};

void subscribeOnce() {
  static constinit std::atomic_flag subscribed;
  if (!subscribed.test_and_set()) subscribe(*new InfoListener);
}

// LLVM also takes levels and lists of components. Ferry has one level.
bool debugRequested() {
  const auto value = environment::text("LIBOMPTARGET_DEBUG");
  const auto says = [&](const char *word) { return llvm::StringRef(*value).equals_insensitive(word); };
  return value && std::ranges::none_of(std::array{"0", "false", "off", "no"}, says);
}

} // namespace

void start() {
  if (debugRequested()) {
    debugging = true;
    subscribe(*makeDebugListener());
    subscribeOnce();
  }
  if (const auto bits = environment::integer("LIBOMPTARGET_INFO", INT32_MIN, UINT32_MAX))
    select(Flags<Info>(static_cast<std::uint32_t>(*bits)));
}

void select(Flags<Info> info) {
  selected = info.bits();
  if (info.bits() != 0) subscribeOnce();
}

std::string describeTable(DeviceId device, Site site, std::span<const Entry> entries) {
  const std::string start = prefix(device);
  if (entries.empty()) return start + "OpenMP Host-Device pointer mappings table empty\n";

  std::string text =
      fmt::format("{}OpenMP Host-Device pointer mappings after block at {}:\n", start, shortPlace(site.place()));
  const auto addRow = [&](const auto &...cells) {
    text += fmt::format("{}{:18} {:18} {:<8} {:11} {:12} {}\n", start, cells...);
  };
  addRow("Host Ptr", "Target Ptr", "Size (B)", "DynRefCount", "HoldRefCount", "Declaration");
  for (const Entry &entry : entries)
    addRow(hex(entry.host.begin), hex(entry.device), entry.host.size(), dynamicCount(entry), countText(entry.holdCount),
           nameOf(entry.name) + " at " + shortPlace(entry.name.declaration()));
  return text;
}

} // namespace ferry::observe::trace
