// Seeded transfers of every size and shape, from several threads, agree with a plain copy of the device's memory.
// RUN: %cxx -O2 %s -o %t && %run %t
#include "expect.h"

#include <algorithm>
#include <random>
#include <thread>
#include <vector>

namespace {

using Bytes = std::vector<unsigned char>;
// Above the staging memory of a queue.
constexpr size_t capacity = 12 << 20;

class Trial {
public:
  explicit Trial(unsigned seed) : random_(seed) {}

  void run() {
    unsigned char *host = host_.data();
#pragma omp target data map(to : host[ : capacity])
    {
      for (int step = 0; step < 40; ++step) {
        updateDevice();
        changeOnDevice();
        copyRows();
        updateHost();
        mapTemporaries();
      }
#pragma omp target update from(host[ : capacity])
    }
    EXPECT(host_ == model_);
  }

private:
  size_t below(size_t bound) { return random_() % bound; }
  // Each power of two is as likely as any other.
  size_t anySize(size_t most) { return 1 + below(std::max<size_t>(most >> below(24), 1)); }
  void scribble(unsigned char *begin, size_t bytes) {
    const size_t salt = random_();
    for (size_t index = 0; index < bytes; ++index) begin[index] = (index + salt) % 251;
  }

  void updateDevice() {
    const size_t bytes = anySize(capacity), offset = below(capacity - bytes + 1);
    unsigned char *part = &host_[offset];
    scribble(part, bytes);
#pragma omp target update to(part[ : bytes])
    std::copy_n(part, bytes, &model_[offset]);
  }

  void updateHost() {
    const size_t bytes = anySize(capacity), offset = below(capacity - bytes + 1);
    unsigned char *part = &host_[offset];
    const unsigned char before = offset > 0 ? part[-1] : 0;
#pragma omp target update from(part[ : bytes])
    EXPECT(std::equal(part, part + bytes, &model_[offset]) && (offset == 0 || part[-1] == before));
  }

  void changeOnDevice() {
    const size_t bytes = anySize(capacity), offset = below(capacity - bytes + 1);
    unsigned char *part = &host_[offset];
#pragma omp target teams distribute parallel for
    for (size_t index = 0; index < bytes; ++index) part[index] += 3;
    for (size_t index = 0; index < bytes; ++index) model_[offset + index] += 3;
  }

  void copyRows() {
    const size_t pitch = anySize(capacity / 16), width = anySize(pitch);
    const size_t rows = anySize(std::min<size_t>(capacity / pitch, 20000));
    const size_t volume[] = {rows, width}, whole[] = {capacity / pitch, pitch}, origin[] = {0, 0};
    const size_t corner[] = {below(whole[0] - rows + 1), below(pitch - width + 1)};
    const int device = omp_get_default_device(), initial = omp_get_initial_device();
    void *mapped = omp_get_mapped_ptr(host_.data(), device);
    Bytes packed(rows * width);
    const auto rowAt = [&](size_t row) { return &model_[(corner[0] + row) * pitch + corner[1]]; };

    EXPECT(
        !omp_target_memcpy_rect(packed.data(), mapped, 1, 2, volume, origin, corner, volume, whole, initial, device));
    for (size_t row = 0; row < rows; ++row) EXPECT(std::equal(rowAt(row), rowAt(row) + width, &packed[row * width]));

    scribble(packed.data(), packed.size());
    EXPECT(
        !omp_target_memcpy_rect(mapped, packed.data(), 1, 2, volume, corner, origin, whole, volume, device, initial));
    for (size_t row = 0; row < rows; ++row) std::copy_n(&packed[row * width], width, rowAt(row));
  }

  void mapTemporaries() {
    const size_t inBytes = anySize(capacity), bothBytes = anySize(capacity), outBytes = anySize(capacity);
    Bytes inStore(inBytes), bothStore(bothBytes), outStore(outBytes);
    unsigned char *in = inStore.data(), *both = bothStore.data(), *out = outStore.data();
    scribble(in, inBytes);
    scribble(both, bothBytes);
    const Bytes original = bothStore;
#pragma omp target teams distribute parallel for map(to : in[ : inBytes]) map(both[ : bothBytes])                      \
    map(from : out[ : outBytes])
    for (size_t index = 0; index < std::max(bothBytes, outBytes); ++index) {
      if (index < bothBytes) both[index] ^= in[index % inBytes];
      if (index < outBytes) out[index] = ~in[index % inBytes];
    }
    for (size_t index = 0; index < bothBytes; ++index) EXPECT(both[index] == (original[index] ^ in[index % inBytes]));
    for (size_t index = 0; index < outBytes; ++index) EXPECT((out[index] ^ in[index % inBytes]) == 0xff);
  }

  std::mt19937_64 random_;
  Bytes host_ = Bytes(capacity), model_ = Bytes(capacity);
};

} // namespace

int main() {
  expectOwnMemory();
  std::vector<std::thread> threads;
  for (unsigned seed = 1; seed <= 3; ++seed) threads.emplace_back([seed] { Trial(seed).run(); });
  for (std::thread &thread : threads) thread.join();
}
