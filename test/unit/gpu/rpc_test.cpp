#include "harness.h"

#include "gpu/rpc/device_printf.h"

#include <atomic>
#include <cstring>
#include <thread>

namespace ferry::test {
namespace {

using gpu::rpc::DevicePrintf;
using Word = std::uint64_t;
using Words = std::array<Word, 8>;

template <class... Values> std::string packed(Values... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char *>(&values), sizeof values), ...);
  return bytes;
}

TEST(DevicePrintf, FormatsAsTheCLibraryDoes) {
  const DevicePrintf format("%d|%-5s|%5.1f|%llx|%c|%hhd|%*.*Le|%s|%zu|100%%|%n|%", DevicePrintf::Layout::Packed);
  const std::string arguments =
      packed(-3, Word{0x10}, 2.25, Word{1} << 40, int{'x'}, 257, 9, 1, 1500.0, Word{0}, Word{7});
  EXPECT_EQ(format.argumentBytes(), arguments.size());
  EXPECT_EQ(format.stringAddresses(arguments), std::vector<Word>{0x10});
  EXPECT_EQ(format.render(arguments, std::array<std::string, 1>{"ab"}),
            "-3|ab   |  2.2|10000000000|x|1|  1.5e+03|(null)|7|100%|%n|%");
}

TEST(DevicePrintf, AlignsArgumentsForNvidia) {
  const DevicePrintf format("%d %g %d", DevicePrintf::Layout::Aligned);
  EXPECT_EQ(format.argumentBytes(), 20);
  EXPECT_EQ(format.render(packed(1, -1, 0.5, 2), {}), "1 0.5 2");
}

// The GPU's side of a call by lanes 0 and 2 of a warp, through the third port.
class Warp {
public:
  static constexpr size_t port = 2, lanes = 2;

  Warp(void *client, size_t warpSize, Word opcode) {
    std::array<char *, 5> fields{};
    std::memcpy(fields.data(), client, sizeof fields);
    inbox_ = reinterpret_cast<std::uint32_t *>(fields[1]) + port;
    outbox_ = reinterpret_cast<std::uint32_t *>(fields[2]) + port;
    packets_ = reinterpret_cast<Words *>(fields[4]) + port * warpSize;
    awaitTurn();
    const std::array<Word, 2> header{0b101, opcode};
    std::memcpy(fields[3] + port * sizeof header, header.data(), sizeof header);
  }

  void send(std::array<Words, lanes> words) {
    awaitTurn();
    for (size_t lane = 0; lane < lanes; ++lane) packets_[2 * lane] = words[lane];
    flip();
  }
  std::array<Words, lanes> receive() {
    if (received_) flip();
    awaitTurn();
    received_ = true;
    return {packets_[0], packets_[2]};
  }
  void sendBytes(std::array<std::string, lanes> runs) {
    for (std::string &run : runs) run.insert(0, packed(Word{run.size()}));
    for (size_t at = 0; at < std::max(runs[0].size(), runs[1].size()); at += sizeof(Words)) {
      std::array<Words, lanes> words{};
      for (size_t lane = 0; lane < lanes; ++lane)
        if (at < runs[lane].size()) runs[lane].copy(reinterpret_cast<char *>(&words[lane]), sizeof(Words), at);
      send(words);
    }
  }

private:
  void awaitTurn() const {
    while (std::atomic_ref(*inbox_).load() != *outbox_) std::this_thread::yield();
  }
  void flip() {
    std::atomic_ref(*outbox_).store(!*outbox_);
    received_ = false;
  }

  std::uint32_t *inbox_, *outbox_;
  Words *packets_;
  bool received_ = false;
};

constexpr Word library = 'c' << 24;

std::string text(const std::string &characters) { return characters + '\0'; }

class HostCalls : public OnEachVendor {
protected:
  using Open = std::function<Warp(Word opcode)>;

  // Runs the body as a kernel.
  void run(const std::function<void(const Open &)> &body) {
    static std::function<void(void *)> kernel;
    kernel = [&](void *client) { body([&](Word opcode) { return Warp(client, isCuda() ? 32 : 64, opcode); }); };
    restart("host_calls");
    launch("call", reinterpret_cast<std::uintptr_t>(+[](void *client) { kernel(client); }));
    queue().wait();
  }
};
FERRY_ON_EACH_VENDOR(HostCalls);

TEST_P(HostCalls, PrintfFetchesEachLanesArgumentsAndStrings) {
  const std::string dots(150, '.');
  testing::internal::CaptureStdout();
  run([&](const Open &open) {
    // The opcodes of LLVM 22 and 19.
    for (const Word opcode : {library | 24, Word{24}}) {
      Warp warp = open(opcode);
      warp.sendBytes({text("%s %d %s\n"), text(dots + "%.1f\n")});
      const auto sizes = warp.receive();
      EXPECT_EQ(sizes[0][0], 20);
      EXPECT_EQ(sizes[1][0], 8);
      warp.sendBytes({packed("one", 2, dots.c_str()), packed(0.5)});
      auto answer = warp.receive();
      for (; answer[0][1]; answer = warp.receive()) warp.sendBytes({text(reinterpret_cast<char *>(answer[0][1])), ""});
      EXPECT_EQ(answer[0][0], 157);
    }
  });
  const std::string lines = "one 2 " + dots + "\n" + dots + "0.5\n";
  EXPECT_EQ(testing::internal::GetCapturedStdout(), lines + lines);
}

TEST_P(HostCalls, AKernelCallsAHostFunction) {
  run([](const Open &open) {
    const auto twice = reinterpret_cast<Word>(+[](void *data) { return 2ULL * *static_cast<int *>(data); });
    Warp warp = open('o' << 24);
    warp.sendBytes({packed(4), packed(21)});
    warp.send({Words{twice}, Words{twice}});
    const auto results = warp.receive();
    EXPECT_EQ(results[0][0], 8);
    EXPECT_EQ(results[1][0], 42);
  });
}

TEST_P(HostCalls, MemoryThatAKernelFreesServesItsNextRequest) {
  run([](const Open &open) {
    const auto allocate = [&] {
      Warp warp = open(library | 10);
      warp.send({Words{100}, Words{Word{1} << 50}});
      return warp.receive();
    };
    const auto first = allocate();
    EXPECT_NE(first[0][0], 0);
    EXPECT_EQ(first[1][0], 0);
    open(library | 11).send(first);
    EXPECT_EQ(allocate()[0][0], first[0][0]);
  });
}

TEST_P(HostCalls, AKernelWritesAndReadsFiles) {
  run([](const Open &open) {
    const std::array files{std::tmpfile(), std::tmpfile()};
    const std::array<Words, 2> streams{Words{reinterpret_cast<Word>(files[0])},
                                       Words{reinterpret_cast<Word>(files[1])}};
    Warp write = open(library | 4);
    write.send(streams);
    write.sendBytes({"first\nsecond", "x"});
    EXPECT_EQ(write.receive()[0][0], 12);
    Warp seek = open(library | 17);
    seek.send(streams);
    EXPECT_EQ(seek.receive()[0][0], 0);
    Warp readLine = open(library | 7);
    readLine.send({Words{40, streams[0][0]}, Words{40, streams[1][0]}});
    const auto lines = readLine.receive();
    EXPECT_STREQ(reinterpret_cast<const char *>(&lines[0][1]), "first\n");
    EXPECT_EQ(lines[1][0], 2);
    Warp close = open(library | 9);
    close.send(streams);
    EXPECT_EQ(close.receive()[1][0], 0);
  });
}

} // namespace
} // namespace ferry::test
