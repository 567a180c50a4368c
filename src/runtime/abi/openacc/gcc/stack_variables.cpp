#include "abi/openacc/gcc/stack_variables.h"

#include "support/report.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace ferry::acc::gcc {
namespace {

using enum Construct::Kind;

void runOn(Accelerator &accelerator, Construct construct, Construct::Kind kind, llvm::ArrayRef<MapItem> items) {
  construct.kind = kind;
  construct.device = accelerator.id();
  construct.endsWithHost = kind == Enter;
  JobHandle job = accelerator.createJob(construct);
  for (const MapItem &item : items) job->list().add(item);
  accelerator.run(job, Async::sync());
}

void leave(Accelerator &accelerator, const Construct &construct, HostRange range, MapFlags flags) {
  runOn(accelerator, construct, Exit, MapItem{range, range.begin, Name(), flags});
}

// What a clause of `declare` does. Those at the function's end are the exits.
std::optional<std::pair<Construct::Kind, MapFlags>> actionOf(Kind kind) {
  switch (kind) {
  case Kind::To:
  case Kind::ForceTo: return {{Enter, Map::Hold | Map::To}};
  case Kind::Alloc:
  case Kind::ForceAlloc:
  case Kind::DeviceResident: return {{Enter, Map::Hold}};
  case Kind::Present: return {{Enter, Map::Lookup | Map::Present}};
  case Kind::From:
  case Kind::ForceFrom: return {{Exit, Map::Hold | Map::From}};
  case Kind::Release:
  case Kind::Delete: return {{Exit, Map::Hold}};
  default: return std::nullopt;
  }
}

} // namespace

StackVariables::Call &StackVariables::callHolding(HostAddress variable) {
  for (Call &call : calls_)
    if (call.frame.extent.contains(variable)) return call;
  // The bounds of an unlimited stack take in the heap too.
  const HostAddress top(__builtin_frame_address(0));
  const bool unwinds = stack_.contains(top) && HostRange{top, stack_.end}.contains(variable);
  const StackFrame frame = unwinds ? StackFrame::holding(variable) : StackFrame();
  // A frame grows with its variable-length arrays.
  for (Call &call : calls_) {
    if (call.frame.extent.end != frame.extent.end) continue;
    call.frame = frame;
    return call;
  }
  return calls_.emplace_back(Call{frame});
}

void StackVariables::declare(const Construct &construct, Accelerator &accelerator, const Clauses &clauses) {
  llvm::SmallVector<MapItem, 8> entering;
  bool isFirst = true;
  for (size_t index = 0; index < clauses.count; ++index) {
    const HostRange range = clauses.range(index);
    const auto action = actionOf(clauses.kind(index));
    if (!action || !range.begin || range.empty()) continue;
    const auto [kind, flags] = *action;
    if (kind == Enter) entering.push_back({range, range.begin, Name(), flags});
    if (flags.any(Map::Lookup)) continue;

    Call &call = callHolding(range.begin);
    if (kind == Exit) {
      auto *declared = std::ranges::find(call.declared, range, &Declared::range);
      if (declared == call.declared.end()) continue;
      leave(*declared->accelerator, construct, range, flags);
      call.declared.erase(declared);
      continue;
    }
    // To be at the same directive again, the function or the block must have ended in between.
    if (std::exchange(isFirst, false) && !call.frame.extent.empty())
      llvm::erase_if(call.declared, [&](const Declared &declared) {
        if (declared.site == construct.site) leave(*declared.accelerator, construct, declared.range, Map::Hold);
        return declared.site == construct.site;
      });
    call.declared.push_back({&accelerator, range, construct.site});
  }
  if (!entering.empty()) runOn(accelerator, construct, Enter, entering);
}

void StackVariables::note(Accelerator &accelerator, Construct::Kind kind, HostAddress variable) {
  const std::pair key(&accelerator, variable.bits());
  if (kind == Exit)
    for (Call &call : calls_) call.entered.erase(key);
  else if (Call &call = callHolding(variable); !call.frame.extent.empty())
    call.entered.insert(key);
}

void StackVariables::findReturned(const Construct &construct) {
  const HostAddress top(__builtin_frame_address(0));
  if (!stack_.contains(top)) return; // a fiber's stack says nothing of the thread's
  std::erase_if(calls_, [&](const Call &call) {
    if (!call.frame.hasReturned(top)) return false;
    release(construct, call);
    return true;
  });
}

void StackVariables::release(const Construct &construct, const Call &call) {
  for (const Declared &declared : call.declared) leave(*declared.accelerator, construct, declared.range, Map::Hold);
  for (const auto &[accelerator, address] : call.entered) {
    // Clang's OpenMP, whose sites are text, may have entered another variable there since.
    const std::optional<Entry> entry = accelerator->device().environment.find(HostRange::of(HostAddress(address), 0));
    if (!entry || entry->dynamicCount == 0 || !entry->site.isCode()) continue;
    const Site site = entry->site;
    if (sitesWarnedOf_.insert(site.address().bits()).second)
      report(Severity::Warning, site,
             fmt::format("a local variable that is entered here was still on device {} when its function returned\n"
                         "its {} bytes are released now; add 'exit data' before the function returns",
                         number(accelerator->id()), entry->host.size()));
    leave(*accelerator, construct, entry->host, Map::Delete);
  }
}

} // namespace ferry::acc::gcc
