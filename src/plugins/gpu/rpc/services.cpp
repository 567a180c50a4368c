#include "gpu/rpc/services.h"

#include "gpu/rpc/device_printf.h"
#include "support/report.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace ferry::gpu::rpc {
namespace {

using Word = std::uint64_t;

enum class Opcode : std::uint32_t {
  Nothing,
  Exit,
  WriteToStdout,
  WriteToStderr,
  WriteToStream,
  WriteLineToStdout,
  Read,
  ReadLine,
  Open,
  Close,
  Allocate,
  Free,
  CallHost,
  Abort,
  AtEnd,
  HasError,
  ClearError,
  Seek,
  Tell,
  Flush,
  Unread,
  PrintfToStdout,
  PrintfToStderr,
  PrintfToStream,
  PackedPrintfToStdout,
  PackedPrintfToStderr,
  PackedPrintfToStream,
  Remove,
  Rename,
  System,
};

// Since LLVM 20 the top byte says whose service it is. LLVM 19 leaves it zero, and numbers the C library's alike.
Opcode decode(std::uint32_t bits) {
  constexpr std::uint32_t library = 'c' << 24, offloadHostCall = 'o' << 24;
  if (bits == offloadHostCall) return Opcode::CallHost;
  return static_cast<Opcode>(bits >= library ? bits - library : bits);
}

// A kernel marks its standard streams in the low bits.
FILE *streamOf(Word bits) {
  switch (bits & 3) {
  case 1: return stdin;
  case 2: return stdout;
  case 3: return stderr;
  default: return reinterpret_cast<FILE *>(bits);
  }
}

// Each lane's stream: `standard`, or else the one that it names.
std::vector<FILE *> receiveStreams(Port &port, FILE *standard) {
  std::vector<FILE *> streams(port.laneCount(), standard);
  if (!standard) port.receive([&](Packet &packet, size_t lane) { streams[lane] = streamOf(packet[0]); });
  return streams;
}

template <class Result> void sendResults(Port &port, Result result) {
  port.send([&](Packet &packet, size_t lane) { packet[0] = static_cast<Word>(result(lane)); });
}

template <class Result> void answerWith(Port &port, Result result) {
  port.answer([&](Packet &packet, size_t) { packet[0] = static_cast<Word>(result(packet)); });
}

void write(Port &port, FILE *standard, const char *ending = "") {
  const auto streams = receiveStreams(port, standard);
  auto texts = port.receiveBytes();
  sendResults(port, [&](size_t lane) {
    texts[lane] += ending;
    return std::fwrite(texts[lane].data(), 1, texts[lane].size(), streams[lane]);
  });
}

void read(Port &port) {
  std::vector<std::string> texts(port.laneCount());
  port.receive([&](Packet &packet, size_t lane) {
    texts[lane].resize(packet[0]);
    texts[lane].resize(std::fread(texts[lane].data(), 1, packet[0], streamOf(packet[1])));
  });
  port.sendBytes(texts);
  sendResults(port, [&](size_t lane) { return texts[lane].size(); });
}

void readLine(Port &port) {
  std::vector<std::string> lines(port.laneCount());
  port.receive([&](Packet &packet, size_t lane) {
    std::string &line = lines[lane];
    line.resize(packet[0]);
    const bool found = std::fgets(line.data(), static_cast<int>(line.size()), streamOf(packet[1])) != nullptr;
    line.resize(found ? std::strlen(line.c_str()) + 1 : 0);
  });
  port.sendBytes(lines);
}

void print(Port &port, FILE *standard, DevicePrintf::Layout layout) {
  const auto streams = receiveStreams(port, standard);
  std::vector<DevicePrintf> formats;
  for (const std::string &format : port.receiveBytes()) formats.emplace_back(format, layout);
  sendResults(port, [&](size_t lane) { return formats[lane].argumentBytes(); });
  const auto arguments = port.receiveBytes();

  std::vector<std::vector<Word>> addresses;
  size_t rounds = 0;
  for (size_t lane = 0; lane < formats.size(); ++lane)
    rounds = std::max(rounds, addresses.emplace_back(formats[lane].stringAddresses(arguments[lane])).size());
  // The warp sends one string for each lane until no lane is asked for another.
  std::vector<std::vector<std::string>> strings(formats.size());
  for (size_t round = 0; round < rounds; ++round) {
    port.send(
        [&](Packet &packet, size_t lane) { packet[1] = round < addresses[lane].size() ? addresses[lane][round] : 0; });
    auto received = port.receiveBytes();
    for (size_t lane = 0; lane < formats.size(); ++lane) strings[lane].push_back(std::move(received[lane]));
  }

  port.send([&](Packet &packet, size_t lane) {
    const std::string text = formats[lane].render(arguments[lane], strings[lane]);
    packet[0] = std::fwrite(text.data(), 1, text.size(), streams[lane]) == text.size() ? text.size() : Word(-1);
    packet[1] = 0;
  });
}

void callHost(Port &port) {
  auto arguments = port.receiveBytes();
  const auto functions = port.receiveWords();
  sendResults(port, [&](size_t lane) {
    return reinterpret_cast<unsigned long long (*)(void *)>(functions[lane])(arguments[lane].data());
  });
}

// The first message only waits for the host's attention.
int receiveExitStatus(Port &port) {
  port.answer([](Packet &, size_t) {});
  const auto statuses = port.receiveWords();
  std::fflush(nullptr);
  return static_cast<int>(statuses.front());
}

} // namespace

DeviceAddress Services::allocate(size_t bytes) {
  if (bytes == 0) return {};
  auto kept = idle_.extract(bytes);
  Allocation block = kept ? std::move(kept.mapped()) : Allocation();
  try {
    if (!kept) block = Allocation(gpu_, bytes, MemoryKind::Device);
  } catch (const Error &) {
    return {}; // the kernel must get an answer
  }
  const DeviceAddress address = block.address();
  if (address) inUse_.emplace(address, std::move(block));
  return address;
}

void Services::release(DeviceAddress address) {
  if (auto block = inUse_.extract(address)) {
    const size_t bytes = block.mapped().size();
    idle_.emplace(bytes, std::move(block.mapped()));
  }
}

void Services::handle(Port &port) {
  using enum DevicePrintf::Layout;
  switch (decode(port.opcode())) {
  case Opcode::Nothing: return port.receive([](Packet &, size_t) {});
  // Exit handlers would wait for the kernel that is calling.
  case Opcode::Exit: std::quick_exit(receiveExitStatus(port));
  case Opcode::Abort: receiveExitStatus(port); std::abort();
  case Opcode::CallHost: return callHost(port);

  case Opcode::Allocate: return answerWith(port, [&](Packet &packet) { return allocate(packet[0]).bits(); });
  case Opcode::Free: return port.receive([&](Packet &packet, size_t) { release(DeviceAddress(packet[0])); });

  case Opcode::WriteToStdout: return write(port, stdout);
  case Opcode::WriteToStderr: return write(port, stderr);
  case Opcode::WriteToStream: return write(port, nullptr);
  case Opcode::WriteLineToStdout: return write(port, stdout, "\n");
  case Opcode::PrintfToStdout: return print(port, stdout, Aligned);
  case Opcode::PrintfToStderr: return print(port, stderr, Aligned);
  case Opcode::PrintfToStream: return print(port, nullptr, Aligned);
  case Opcode::PackedPrintfToStdout: return print(port, stdout, Packed);
  case Opcode::PackedPrintfToStderr: return print(port, stderr, Packed);
  case Opcode::PackedPrintfToStream: return print(port, nullptr, Packed);
  case Opcode::Read: return read(port);
  case Opcode::ReadLine: return readLine(port);

  case Opcode::Open: {
    const auto paths = port.receiveBytes();
    return port.answer([&](Packet &packet, size_t lane) {
      packet.back() = 0;
      packet[0] = reinterpret_cast<Word>(std::fopen(paths[lane].c_str(), reinterpret_cast<char *>(packet.data())));
    });
  }
  case Opcode::Close: return answerWith(port, [](Packet &packet) { return std::fclose(streamOf(packet[0])); });
  case Opcode::AtEnd: return answerWith(port, [](Packet &packet) { return std::feof(streamOf(packet[0])); });
  case Opcode::HasError: return answerWith(port, [](Packet &packet) { return std::ferror(streamOf(packet[0])); });
  case Opcode::ClearError: return port.answer([](Packet &packet, size_t) { std::clearerr(streamOf(packet[0])); });
  case Opcode::Tell: return answerWith(port, [](Packet &packet) { return std::ftell(streamOf(packet[0])); });
  case Opcode::Flush: return answerWith(port, [](Packet &packet) { return std::fflush(streamOf(packet[0])); });
  case Opcode::Seek:
    return answerWith(port, [](Packet &packet) {
      return std::fseek(streamOf(packet[0]), static_cast<long>(packet[1]), static_cast<int>(packet[2]));
    });
  case Opcode::Unread:
    return answerWith(port,
                      [](Packet &packet) { return std::ungetc(static_cast<int>(packet[0]), streamOf(packet[1])); });

  case Opcode::Remove: {
    const auto paths = port.receiveBytes();
    return sendResults(port, [&](size_t lane) { return std::remove(paths[lane].c_str()); });
  }
  case Opcode::Rename: {
    const auto oldPaths = port.receiveBytes();
    const auto newPaths = port.receiveBytes();
    return sendResults(port, [&](size_t lane) { return std::rename(oldPaths[lane].c_str(), newPaths[lane].c_str()); });
  }
  case Opcode::System: {
    const auto commands = port.receiveBytes();
    // NOLINTNEXTLINE(bugprone-command-processor): the kernel called system()
    return sendResults(port, [&](size_t lane) { return std::system(commands[lane].c_str()); });
  }
  }
  // The kernel would wait for ever, and nothing can stop it.
  report(Severity::Error, {},
         fmt::format("a kernel asks the host for service {:#x}, which Ferry does not know", port.opcode()));
  std::abort();
}

} // namespace ferry::gpu::rpc
