#include "gpu/rpc/server.h"

#include <chrono>
#include <cstring>
#include <thread>

namespace ferry::gpu::rpc {
namespace {

// Spins while a short kernel may be about to end, and then leaves the core to others.
class Patience {
public:
  // True once it has begun to sleep.
  bool pause() const {
    if (std::chrono::steady_clock::now() - start_ < std::chrono::milliseconds(2)) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    return true;
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace

bool Servers::serve(Stream &stream) {
  if (!any()) return false;
  const std::unique_lock guard(lock_, std::try_to_lock);
  bool served = false;
  if (guard)
    for (Server *server : servers_) served |= server->serve(stream);
  return served;
}

void Servers::serveUntilIdle(Stream &stream) {
  if (!any()) return;
  // Looking at all ports takes microseconds, which a short kernel would notice.
  const auto firstLook = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
  while (std::chrono::steady_clock::now() < firstLook)
    if (stream.idle()) return;
  for (Patience patience; !stream.idle(); patience.pause())
    if (serve(stream)) patience = {};
}

Server::Server(Gpu &gpu, Servers &servers) : servers_(servers), warpSize_(gpu.traits().warpSize), services_(gpu) {
  // With fewer ports than warps, those that wait for one could starve those that hold one.
  const size_t ports = std::clamp(gpu.traits().residentWarps, 1U, mostPorts);
  const size_t flagBytes = ports * sizeof(std::uint32_t), controlBytes = 2 * flagBytes + ports * sizeof(Header);
  memory_ = Allocation(gpu, controlBytes + ports * warpSize_ * sizeof(Packet), MemoryKind::PinnedHost,
                       "the ports through which kernels call the host");
  const HostAddress base = memory_.hostAddress();
  std::memset(base.pointer(), 0, controlBytes);
  client_ = {.portCount = ports,
             .serverFlags = static_cast<std::uint32_t *>(base.pointer()),
             .clientFlags = static_cast<std::uint32_t *>((base + flagBytes).pointer()),
             .headers = static_cast<Header *>((base + 2 * flagBytes).pointer()),
             .packets = static_cast<Packet *>((base + controlBytes).pointer())};

  const std::lock_guard guard(servers_.lock_);
  servers_.servers_.push_back(this);
  servers_.any_ = true;
}

Server::~Server() {
  const std::lock_guard guard(servers_.lock_);
  std::erase(servers_.servers_, this);
  servers_.any_ = !servers_.servers_.empty();
}

bool Server::serve(Stream &stream) {
  bool served = false;
  for (size_t index = 0; index < client_.portCount; ++index) {
    if (!client_.awaitsServer(index)) continue;
    const Patience patience;
    const auto pause = [&] {
      if (patience.pause()) stream.idle();
    };
    Port port(client_, index, warpSize_, pause);
    services_.handle(port);
    port.close();
    served = true;
  }
  return served;
}

} // namespace ferry::gpu::rpc
