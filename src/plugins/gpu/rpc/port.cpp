#include "gpu/rpc/port.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace ferry::gpu::rpc {
namespace {

// A run of bytes starts with its length, and fills as many packets as the longest run of the warp needs.
constexpr size_t bytesInFirstPacket = sizeof(Packet) - sizeof(std::uint64_t);

size_t longest(std::span<const std::string> runs) {
  return runs.empty() ? 0 : std::ranges::max_element(runs, {}, &std::string::size)->size();
}

} // namespace

bool Client::awaitsServer(size_t port) const {
  return std::atomic_ref(clientFlags[port]).load(std::memory_order_acquire) != serverFlags[port];
}

Port::Port(const Client &client, size_t index, std::uint32_t warpSize, llvm::function_ref<void()> pause)
    : client_(client), index_(index), pause_(pause) {
  for (std::uint32_t lane = 0; lane < warpSize; ++lane)
    if (client.headers[index].activeLanes >> lane & 1) packets_.push_back(&client.packets[index * warpSize + lane]);
}

void Port::passOn() {
  std::atomic_ref(client_.serverFlags[index_]).store(client_.serverFlags[index_] ^ 1, std::memory_order_release);
  received_ = false;
}

void Port::visitInTurn(Visit visit) {
  while (!client_.awaitsServer(index_)) pause_();
  for (size_t lane = 0; lane < packets_.size(); ++lane) visit(*packets_[lane], lane);
}

void Port::receive(Visit read) {
  if (received_) passOn();
  visitInTurn(read);
  received_ = true;
}

void Port::send(Visit write) {
  visitInTurn(write);
  passOn();
}

void Port::answer(Visit change) {
  receive(change);
  passOn();
}

void Port::close() {
  if (received_) passOn();
}

std::vector<std::uint64_t> Port::receiveWords() {
  std::vector<std::uint64_t> words;
  receive([&](Packet &packet, size_t) { words.push_back(packet[0]); });
  return words;
}

std::vector<std::string> Port::receiveBytes() {
  std::vector<std::string> runs(laneCount());
  receive([&](Packet &packet, size_t lane) {
    runs[lane].resize(packet[0]);
    std::memcpy(runs[lane].data(), &packet[1], std::min(runs[lane].size(), bytesInFirstPacket));
  });
  for (size_t offset = bytesInFirstPacket, end = longest(runs); offset < end; offset += sizeof(Packet))
    receive([&](Packet &packet, size_t lane) {
      std::string &run = runs[lane];
      if (offset < run.size()) std::memcpy(&run[offset], packet.data(), std::min(run.size() - offset, sizeof packet));
    });
  return runs;
}

void Port::sendBytes(std::span<const std::string> bytes) {
  send([&](Packet &packet, size_t lane) {
    packet[0] = bytes[lane].size();
    bytes[lane].copy(reinterpret_cast<char *>(&packet[1]), bytesInFirstPacket);
  });
  for (size_t offset = bytesInFirstPacket, end = longest(bytes); offset < end; offset += sizeof(Packet))
    send([&](Packet &packet, size_t lane) {
      if (offset < bytes[lane].size()) bytes[lane].copy(reinterpret_cast<char *>(packet.data()), sizeof packet, offset);
    });
}

} // namespace ferry::gpu::rpc
