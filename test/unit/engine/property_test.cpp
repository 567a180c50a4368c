// Random nests of constructs, as Clang would pass them, against the plain model.
#include "unit/engine/plain_model.h"
#include "unit/engine/test_device.h"

#include <random>

extern "C" void __tgt_push_mapper_component(void *, void *, void *, std::int64_t, std::uint64_t, const char *) noexcept;

namespace ferry::test {
namespace {

using openmp::MapType;
using openmp::MapTypes;
using Kind = Construct::Kind;
using Word = std::uint64_t;

constexpr int nodeWords = 4, nodeCount = 5, sliceWords = 4, sliceCount = 10;
constexpr int firstSlice = nodeWords * nodeCount;
// The last slice is long enough that a synchronous device copies it outside the lock.
constexpr int allWords = firstSlice + sliceWords * sliceCount + 2100;
constexpr MapTypes motion = MapType::To | MapType::From;

struct Node {
  Word first;
  Word *slice;
  Word second, third;
};

// declare mapper(Node n) map(n, n.slice[:sliceWords])
void mapNodes(void *handle, void *base, void *begin, std::int64_t bytes, std::uint64_t bits, const char *name) {
  const auto push = [&](void *from, void *first, size_t size, MapTypes type) {
    __tgt_push_mapper_component(handle, from, first, static_cast<std::int64_t>(size), type.bits(), name);
  };
  const MapTypes type(bits), member = type.only(motion) | MapTypes(std::uint64_t{1} << 48);
  const std::span nodes(static_cast<Node *>(begin), bytes / sizeof(Node));
  const bool pushesWhole = nodes.size() > 1, deletes = type.any(MapType::Delete);
  if (pushesWhole && !deletes) push(base, begin, bytes, type.without(motion) | MapType::Implicit);
  for (Node &node : nodes) {
    push(&node, &node, sizeof node, {});
    push(&node, &node, sizeof node, member);
    push(&node.slice, node.slice, sliceWords * sizeof(Word), member | MapType::PointerAndObject);
  }
  if (pushesWhole && deletes) push(base, begin, bytes, type.without(motion) | MapType::Implicit);
}

// One directive in both forms.
struct Directive {
  CompilerArguments arguments;
  PlainModel::Clauses clauses;
  // What a region's kernel gets as parameters.
  std::vector<PlainModel::Item> parameters;
};

class Program {
public:
  Program(Pace pace, unsigned seed) : rig_(pace), random_(seed), memory_(allWords) {
    for (int node = 0; node < nodeCount; ++node) targets_[node] = firstSlice + sliceWords * below(sliceCount);
    model_.host.resize(allWords);
    refreshHost();
  }

  void runNest(int depth, bool balanced) {
    for (int steps = 2 + below(3); steps > 0 && !testing::Test::HasFailure(); --steps) {
      const int choice = below(balanced ? 7 : 10);
      if (choice < 3 && depth > 0) {
        Directive directive = invent(Kind::Enter, true);
        if (!run(Kind::Enter, directive)) continue;
        runNest(depth - 1, balanced);
        const bool closed = run(Kind::Exit, directive);
        EXPECT_TRUE(closed || !balanced);
      } else {
        const Kind kind = choice < 5 ? Kind::Region : choice < 7 ? Kind::Update : choice < 8 ? Kind::Enter : Kind::Exit;
        Directive directive = invent(kind, false);
        run(kind, directive);
      }
      for (int word = below(7); word < firstSlice + sliceWords * sliceCount; word += 7) model_.host[word].reset();
      refreshHost();
    }
  }

  void releaseTheRest() {
    while (!model_.table.empty() && !testing::Test::HasFailure()) {
      const PlainModel::Entry &entry = model_.table.front();
      Directive directive;
      addSection(directive, entry.begin, entry.end, entry.hold != 0 ? MapType::Hold : MapType::Delete);
      run(Kind::Exit, directive);
    }
  }

  Rig &rig() { return rig_; }
  int constructs = 0, refused = 0, injected = 0, attached = 0;

private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool oneIn(int count) { return below(count) == 0; }
  static bool isPointer(int word) { return word < firstSlice && word % nodeWords == 1; }
  Word *at(int word) { return memory_.data() + word; }

  // Gives a value to each host word that has none.
  void refreshHost() {
    for (int word = 0; word < allWords; ++word) {
      if (model_.host[word]) continue;
      memory_[word] = isPointer(word) ? HostAddress(at(targets_[word / nodeWords])).bits() : random_();
      model_.host[word] = memory_[word];
    }
  }

  static PlainModel::Item itemOf(int begin, int end, MapTypes type, bool frame = false) {
    return {begin,
            end,
            type.any(MapType::To),
            type.any(MapType::From),
            type.any(MapType::Always),
            type.any(MapType::Delete),
            type.any(MapType::Hold),
            type.any(MapType::Present),
            frame};
  }

  void addSection(Directive &directive, int begin, int end, MapTypes type) {
    directive.arguments.add(at(begin), at(begin), (end - begin) * sizeof(Word), type | MapType::Parameter);
    directive.clauses.items.push_back(itemOf(begin, end, type));
    directive.parameters.push_back(directive.clauses.items.back());
  }

  // map(n.first, n.third, n.slice[:sliceWords]) by Clang 19, with a frame that may be too short.
  void addMembers(Directive &directive, int node, MapTypes type, Kind kind) {
    const int first = node * nodeWords, end = first + (oneIn(2) ? 2 : nodeWords), target = targets_[node];
    const MapTypes shared = type.only(MapType::Hold);
    directive.arguments.add(at(first), at(first), (end - first) * sizeof(Word), shared);
    const MapTypes member = type | directive.arguments.memberOfLast();
    directive.arguments.add(at(first), at(first), sizeof(Word), member);
    directive.arguments.add(at(first), at(first + 3), sizeof(Word), member);
    directive.arguments.add(at(first + 1), at(target), sliceWords * sizeof(Word), member | MapType::PointerAndObject);
    auto &items = directive.clauses.items;
    items.push_back(itemOf(first, kind == Kind::Exit ? end : first + nodeWords, shared, true));
    items.push_back(itemOf(first, first + 1, type));
    items.push_back(itemOf(first + 3, first + 4, type));
    items.push_back(itemOf(first + 1, first + 2, shared));
    items.push_back(itemOf(target, target + sliceWords, type));
    directive.clauses.links.push_back({first + 1, target, true});
  }

  // map(n.slice[:sliceWords]) by Clang 22.
  void addAttached(Directive &directive, int node, MapTypes type) {
    const int pointer = node * nodeWords + 1, target = targets_[node];
    addSection(directive, target, target + sliceWords, type);
    directive.arguments.add(at(pointer), at(target), sizeof(void *), MapType::Attach);
    directive.clauses.links.push_back({pointer, target, false});
  }

  void addMapped(Directive &directive, int node, int count, MapTypes type) {
    const int begin = node * nodeWords;
    directive.arguments.add(at(begin), at(begin), count * sizeof(Node), type, mapNodes);
    auto &items = directive.clauses.items;
    if (count > 1) items.push_back(itemOf(begin, begin + count * nodeWords, type.without(motion)));
    for (int first = begin; count-- > 0; first += nodeWords) {
      const int target = targets_[first / nodeWords];
      items.push_back(itemOf(first, first + nodeWords, type.without(motion), true));
      items.push_back(itemOf(first, first + nodeWords, type));
      items.push_back(itemOf(first + 1, first + 2, type.only(MapType::Hold)));
      items.push_back(itemOf(target, target + sliceWords, type.without(MapType::Present)));
      directive.clauses.links.push_back({first + 1, target, true});
    }
  }

  Directive invent(Kind kind, bool structured) {
    Directive directive;
    const bool holds = structured && oneIn(3);
    bool namesNodes = false;
    for (int clauses = 1 + below(3); clauses > 0; --clauses) {
      MapTypes type = kind == Kind::Update ? (oneIn(2) ? MapType::To : MapType::From) : MapTypes(below(4));
      if (kind == Kind::Exit) type = oneIn(4) ? MapType::Delete : type.without(MapType::To);
      if (oneIn(5)) type |= MapType::Always;
      if (oneIn(20) && !structured) type |= MapType::Present;
      if (holds) type |= MapType::Hold;

      const int shape = below(namesNodes ? 3 : 6), node = below(nodeCount), slice = below(sliceCount);
      if (shape < 2) {
        const int end = std::min(slice + 1 + below(2), sliceCount);
        addSection(directive, firstSlice + slice * sliceWords,
                   end == sliceCount ? allWords : firstSlice + end * sliceWords, type);
      } else if (shape == 2) {
        addAttached(directive, node, type);
      } else if (shape == 3) {
        addMembers(directive, node, type, kind);
      } else {
        addMapped(directive, node, 1 + below(nodeCount - node), type);
      }
      namesNodes |= shape > 2;
    }
    return directive;
  }

  // Applies the construct to a copy of the model, which takes over if the construct is no error.
  bool predict(Kind kind, const Directive &directive, Word mark, PlainModel &next,
               std::vector<PlainModel::Link> &links) {
    if (kind == Kind::Update) return next.update(directive.clauses);
    if (kind == Kind::Exit) return next.exit(directive.clauses, false);
    if (!next.enter(directive.clauses, kind == Kind::Region, links)) return false;
    if (kind == Kind::Enter) return true;
    for (const PlainModel::Item &item : directive.parameters) next.find(item.begin)->at(item.begin) = mark;
    for (const PlainModel::Link &link : links) next.find(link.pointee)->at(link.pointee + 1) = mark;
    return next.exit(directive.clauses, true);
  }

  // False if the construct is an error of the program's.
  bool run(Kind kind, Directive &directive) {
    ++constructs;
    const Word mark = random_();
    PlainModel next = model_;
    std::vector<PlainModel::Link> links;
    const bool valid = predict(kind, directive, mark, next, links);
    attached += static_cast<int>(links.size());

    // The kernel writes through each parameter, and through each pointer that must be attached.
    const TestKernel kernel([&](std::span<const std::uintptr_t> parameters) {
      for (const std::uintptr_t parameter : parameters) *static_cast<Word *>(DeviceAddress(parameter).pointer()) = mark;
      for (const PlainModel::Link &link : links) (*reinterpret_cast<Word **>(runningAddressOf(link.pointer)))[1] = mark;
    });

    // Each allocation and each copy fails in turn, until none is left to fail.
    for (long spared = valid && oneIn(2) ? 0 : -1;; ++spared) {
      rig_.driver().callsUntilFailure = spared;
      try {
        rig_.run(kind, directive.arguments, &kernel);
        EXPECT_TRUE(valid);
        break;
      } catch (const Error &failure) {
        const bool isInjected = failure.kind() != Error::Kind::Program;
        EXPECT_EQ(isInjected, valid) << failure.what();
        compare(!isInjected);
        ++(isInjected ? injected : refused);
        if (!isInjected || spared < 0) return false;
      }
    }
    model_ = std::move(next);
    compare(true);
    for (const PlainModel::Link &link : kind == Kind::Enter ? links : std::vector<PlainModel::Link>())
      EXPECT_EQ(*rig_.onDevice(at(link.pointer)), HostAddress(rig_.onDevice(at(link.pointee))).bits());
    refreshHost();
    return true;
  }

  // Does not wait for the region's own entries to settle.
  Word *runningAddressOf(int word) {
    for (const Entry &entry : rig_.table().entries())
      if (entry.host.contains(HostAddress(at(word))))
        return static_cast<Word *>(entry.deviceAddressOf(HostAddress(at(word))).pointer());
    throw std::logic_error("a pointer that the model has attached is not mapped");
  }

  void compare(bool deviceBytesToo) {
    for (int word = 0; word < allWords; ++word)
      if (model_.host[word] && *model_.host[word] != memory_[word]) FAIL() << "host word " << word << " differs";
    const std::vector<Entry> entries = rig_.table().entries();
    ASSERT_EQ(entries.size(), model_.table.size());
    for (const Entry &entry : entries) {
      const int begin = static_cast<int>((entry.host.begin - HostAddress(at(0))) / sizeof(Word));
      PlainModel::Entry *expected = model_.find(begin);
      ASSERT_TRUE(expected && expected->begin == begin && entry.host.end == HostAddress(at(expected->end)));
      EXPECT_EQ(entry.dynamicCount, expected->dynamic);
      EXPECT_EQ(entry.holdCount, expected->hold);
      EXPECT_TRUE(entry.regionCount == 0 && !entry.unsettled);
      const auto *words = static_cast<const Word *>(entry.device.pointer());
      for (int word = begin; deviceBytesToo && word < expected->end; ++word)
        if (expected->at(word) && *expected->at(word) != words[word - begin])
          FAIL() << "device word " << word << " differs";
    }
  }

  Rig rig_;
  std::mt19937 random_;
  std::vector<Word> memory_;
  std::array<int, nodeCount> targets_{};
  PlainModel model_;
};

class RandomPrograms : public testing::TestWithParam<Pace> {
protected:
  static void check(bool balanced) {
    int constructs = 0, refused = 0, injected = 0, attached = 0;
    for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      Program program(GetParam(), seed);
      program.runNest(4, balanced);
      if (!balanced) program.releaseTheRest();
      program.rig().expectNothingLeft();
      constructs += program.constructs;
      refused += program.refused;
      injected += program.injected;
      attached += program.attached;
    }
    // The programs must have reached what they are meant to test.
    EXPECT_GT(constructs - refused, 500);
    EXPECT_GT(std::min({refused, injected, attached}), 50);
  }
};

TEST_P(RandomPrograms, StructuredNestsMatchTheModelAndLeaveNothing) { check(true); }
TEST_P(RandomPrograms, NestsWithEnterAndExitDataMatchTheModel) { check(false); }

INSTANTIATE_TEST_SUITE_P(, RandomPrograms, allPaces());

} // namespace
} // namespace ferry::test
