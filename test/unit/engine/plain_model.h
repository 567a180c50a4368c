// The mapping rules, stated as plainly as possible, over a host memory of numbered words.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace ferry::test {

class PlainModel {
public:
  // Empty where nothing has written.
  using Word = std::optional<std::uint64_t>;

  struct Item {
    int begin, end;
    bool to = false, from = false, always = false, deletes = false, hold = false, present = false, frame = false;
  };
  struct Link {
    int pointer, pointee;
    bool whenChanged;
  };
  struct Clauses {
    std::vector<Item> items;
    std::vector<Link> links;
  };
  struct Entry {
    int begin, end;
    unsigned dynamic = 0, hold = 0, regions = 0;
    std::vector<Word> words;
    std::set<int> attached;

    Word &at(int word) { return words[word - begin]; }
  };

  std::vector<Word> host;
  std::list<Entry> table;

  Entry *find(int word) {
    const std::vector<Entry *> found = overlapping({word, word + 1});
    return found.empty() ? nullptr : found[0];
  }

  // Each returns false, having changed nothing, if the construct is an error.
  // `attached` receives the links that must be in place on the device afterwards.
  bool enter(const Clauses &clauses, bool region, std::vector<Link> &attached) {
    std::vector<Item> missing;
    for (const Item &item : clauses.items) {
      if (isPartlyPresent(item) || (item.present && overlapping(item).empty())) return false;
      if (overlapping(item).empty()) missing.push_back(item);
    }
    std::ranges::sort(missing, {}, &Item::begin);
    std::set<Entry *> made;
    for (const Item &item : missing) {
      if (made.empty() || item.begin >= table.back().end) made.insert(&table.emplace_back(Entry{item.begin, item.end}));
      table.back().end = std::max(table.back().end, item.end);
      table.back().words.resize(table.back().end - table.back().begin);
    }
    for (auto [entry, how] : named(clauses.items))
      ++(region ? entry->regions : how.hold ? entry->hold : entry->dynamic);
    for (const Item &item : clauses.items)
      if (item.to && (item.always || made.contains(find(item.begin)))) copy(item, true);
    for (const Link &link : clauses.links) {
      Entry *holder = find(link.pointer), *pointee = find(link.pointee);
      if (!holder || !pointee || !(link.whenChanged || made.contains(holder) || made.contains(pointee))) continue;
      holder->attached.insert(link.pointer);
      holder->at(link.pointer).reset();
      attached.push_back(link);
    }
    return true;
  }

  bool exit(const Clauses &clauses, bool region) {
    std::vector<Item> items;
    for (const Item &item : clauses.items) {
      if (isPartlyPresent(item) && item.frame) continue;
      if (isPartlyPresent(item) && (item.from || item.present)) return false;
      if (item.present && overlapping(item).empty()) return false;
      items.push_back(item);
    }
    for (auto [entry, how] : named(items)) {
      unsigned &count = region ? entry->regions : how.hold ? entry->hold : entry->dynamic;
      count = count == 0 || (how.deletes && !how.hold) ? 0 : count - 1;
    }
    const auto ends = [](const Entry &entry) { return entry.dynamic + entry.hold + entry.regions == 0; };
    for (const Item &item : items)
      if (item.from && find(item.begin) && (item.always || ends(*find(item.begin)))) copy(item, false);
    table.remove_if(ends);
    return true;
  }

  bool update(const Clauses &clauses) {
    for (const Item &item : clauses.items) {
      if (item.frame) continue;
      if (((item.to || item.from) && isPartlyPresent(item)) || (item.present && overlapping(item).empty()))
        return false;
    }
    for (const Item &item : clauses.items)
      if (item.to && find(item.begin)) copy(item, true);
    for (const Item &item : clauses.items)
      if (item.from && find(item.begin)) copy(item, false);
    return true;
  }

private:
  std::vector<Entry *> overlapping(const Item &item) {
    std::vector<Entry *> found;
    for (Entry &entry : table)
      if (entry.begin < item.end && item.begin < entry.end) found.push_back(&entry);
    return found;
  }

  bool isPartlyPresent(const Item &item) {
    return std::ranges::any_of(overlapping(item),
                               [&](Entry *entry) { return item.begin < entry->begin || entry->end < item.end; });
  }

  // Each entry once, with what its items say together.
  std::map<Entry *, Item> named(const std::vector<Item> &items) {
    std::map<Entry *, Item> entries;
    for (const Item &item : items) {
      for (Entry *entry : overlapping(item)) {
        entries[entry].hold |= item.hold;
        entries[entry].deletes |= item.deletes;
      }
    }
    return entries;
  }

  void copy(const Item &item, bool toDevice) {
    Entry &entry = *find(item.begin);
    for (int word = item.begin; word < item.end; ++word) {
      if (entry.attached.contains(word)) continue;
      if (toDevice)
        entry.at(word) = host[word];
      else
        host[word] = entry.at(word);
    }
  }
};

} // namespace ferry::test
