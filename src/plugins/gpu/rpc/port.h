// The mailboxes in pinned memory through which LLVM's C library for GPUs calls the host.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ferry::gpu::rpc {

constexpr std::uint32_t mostPorts = 4096;

// One lane's share of a message.
using Packet = std::array<std::uint64_t, 8>;

struct Header {
  std::uint64_t activeLanes;
  std::uint32_t opcode;
};

// The record in the image that tells kernels where the ports are. Each side flips its own flag to pass a port on:
// the port is the server's while the two flags differ.
struct Client {
  std::uint64_t portCount;
  std::uint32_t *serverFlags, *clientFlags;
  Header *headers;
  Packet *packets;
  std::array<std::uint32_t, mostPorts / 32> locks{};

  bool awaitsServer(std::size_t port) const;
};
static_assert(sizeof(Client) == 552);

// The host's side of one call by one warp. Lanes are numbered among the active ones.
class Port {
public:
  using Visit = llvm::function_ref<void(Packet &packet, std::size_t lane)>;

  // `pause` runs while the GPU has the port, and throws if it will never pass it back.
  Port(const Client &client, std::size_t index, std::uint32_t warpSize, llvm::function_ref<void()> pause);

  std::uint32_t opcode() const { return client_.headers[index_].opcode; }
  std::size_t laneCount() const { return packets_.size(); }

  void receive(Visit read);
  void send(Visit write);
  // Receives a message, and sends it back as `change` leaves it.
  void answer(Visit change);
  // The first word of each lane's message.
  std::vector<std::uint64_t> receiveWords();
  // Any number of bytes for each lane.
  std::vector<std::string> receiveBytes();
  void sendBytes(std::span<const std::string> bytes);
  void close();

private:
  void passOn();
  void visitInTurn(Visit visit);

  const Client &client_;
  std::size_t index_;
  llvm::function_ref<void()> pause_;
  std::vector<Packet *> packets_;
  // The packets hold a message that has been read.
  bool received_ = false;
};

} // namespace ferry::gpu::rpc
