#include "profile/rows.h"

#include "debuginfo/debug_info.h"
#include "profile/mapped_file.h"
#include "records/rank.h"
#include "support/report.h"

#include <ferry/error.h>
#include <fmt/core.h>

namespace ferry::profile {
namespace {

constexpr std::size_t rowsInChunk = 256, mostOrdinals = 256;

std::string nameOf(const Construct &construct) {
  using Kind = Construct::Kind;
  const bool isOpenMP = construct.language == Construct::Language::OpenMP;
  if (construct.kind == Kind::Region) return isOpenMP ? "target" : "compute";
  if (construct.name) return construct.name;
  return construct.kind == Kind::Enter ? "enter data" : construct.kind == Kind::Exit ? "exit data" : "update";
}

std::string shortly(const Place &place) {
  const std::string file = place.file.substr(place.file.rfind('/') + 1);
  return place.known() ? fmt::format("{}:{}", file, place.line) : file;
}

std::string fixFor(Waste waste, const Item &item) {
  const std::string section = item.expression.empty() ? "..." : item.expression;
  const bool isOpenMP = item.row->language == Construct::Language::OpenMP;
  switch (waste) {
  case Waste::SentAgain:
    return item.row->construct == "update" ? "update it only after the host has changed it"
           : isOpenMP ? fmt::format("keep it on the device with 'target data map(to: {})' further out", section)
                      : fmt::format("keep it on the device with 'data copyin({})' further out", section);
  case Waste::SentBackUnchanged:
    return item.row->construct == "update" ? "update it only after a kernel has changed it"
           : isOpenMP                      ? fmt::format("use map(to: {}) if no kernel writes it", section)
                                           : fmt::format("use copyin({}) if no kernel writes it", section);
  case Waste::NeverUsed:
    return isOpenMP ? fmt::format("leave the transfer out, or use map(alloc: {})", section)
                    : fmt::format("leave the transfer out, or use create({})", section);
  case Waste::AllocatedInLoop: return "map or allocate it once, outside the loop";
  }
  return {};
}

} // namespace

Rows::Rows(const std::optional<std::string> &folder) {
  if (folder) journal_.emplace(*folder);
}

Counters *Rows::add(records::ProfileRow row) {
  if (journal_ && spare_.empty()) try {
      const std::span<char> chunk =
          writeAndMap(records::Journal::countersOf(journal_->path()), count_ * sizeof(Counters),
                      std::string(rowsInChunk * sizeof(Counters), '\0'));
      spare_ = {reinterpret_cast<Counters *>(chunk.data()), rowsInChunk};
    } catch (const Error &error) {
      report(Severity::Warning, {}, fmt::format("the profile will lack rows: {}", error.what()));
      journal_.reset();
    }
  if (!journal_) return &nowhere_;
  if (const auto rank = records::launcherRank()) row.ranks = {*rank};
  journal_->write(count_++, row);
  return std::exchange(spare_, spare_.subspan(1)).data();
}

Row &Rows::of(const Construct &construct) {
  Row *&row = rowIndex_[{construct.site.address().bits(), construct.returnAddress, std::to_underlying(construct.kind)}];
  if (row) return *row;
  const Place place = debuginfo::placeOfConstruct(construct.site, HostAddress(construct.returnAddress));
  const std::string name = nameOf(construct);
  row = &rows_.emplace_back(Row{place,
                                name,
                                construct.language,
                                add({place, name}),
                                {"construct", name, shortly(place)},
                                {"kernel", "kernel", shortly(place)}});
  return *row;
}

Item &Rows::of(const Row &row, const Construct &construct, Name name, std::size_t ordinal, HostRange host,
               const MapList *list) {
  Item *&item = itemIndex_[{&row, name.address() ? name.address().bits() : std::min(ordinal, mostOrdinals)}];
  if (item) return *item;
  std::string expression = nameOrDescriptors(name, host.begin, list).expression();
  if (!name.address() && ordinal < mostOrdinals) {
    const HostAddress caller(construct.returnAddress);
    const auto variable =
        host.begin ? debuginfo::findVariable(caller, host, {&host.begin, 1}) : debuginfo::pointerDeclaredAt(caller);
    if (variable) expression = variable->name;
  }
  item = &items_.emplace_back(
      Item{&row, expression, {"transfer", "to device", expression}, {"transfer", "from device", expression}});
  return *item;
}

void Rows::addWaste(Item &item, Waste waste, std::size_t bytes) {
  const auto index = static_cast<std::size_t>(waste);
  Counters *&counters = item.waste.at(index);
  if (!counters)
    counters = add({item.row->place, item.row->construct, std::string(records::ProfileRow::wasteNames.at(index)),
                    item.expression, fixFor(waste, item)});
  ++counters->calls;
  counters->bytesWasted += static_cast<std::int64_t>(bytes);
}

void Rows::forgetAddresses() {
  rowIndex_.clear();
  itemIndex_.clear();
}

} // namespace ferry::profile
