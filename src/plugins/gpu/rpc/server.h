#pragma once

#include "gpu/rpc/services.h"

#include <atomic>
#include <mutex>

namespace ferry::gpu::rpc {

// LLVM 20 and later export the client itself, and LLVM 19 a pointer to it.
inline constexpr const char *clientVariable = "__llvm_rpc_client";
inline constexpr const char *clientPointerVariable = "__llvm_libc_rpc_client";

class Server;

// The servers of one GPU. They have no thread: whichever thread waits for the GPU answers its kernels.
class Servers {
public:
  bool any() const { return any_.load(std::memory_order_acquire); }
  // Answers the calls that are waiting, and says whether there were any. Throws if `stream` fails meanwhile.
  bool serve(Stream &stream);
  // Returns at once if there is no server.
  void serveUntilIdle(Stream &stream);

private:
  friend class Server;

  std::atomic<bool> any_ = false;
  std::mutex lock_;
  std::vector<Server *> servers_;
};

// The ports of one image. Images cannot share them, since each keeps its own locks.
class Server {
public:
  Server(Gpu &gpu, Servers &servers);
  Server(const Server &) = delete;
  ~Server();

  const Client &client() const { return client_; }
  bool serve(Stream &stream);

private:
  Servers &servers_;
  std::uint32_t warpSize_;
  Allocation memory_;
  Client client_{};
  Services services_;
};

} // namespace ferry::gpu::rpc
