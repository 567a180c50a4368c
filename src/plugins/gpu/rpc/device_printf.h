#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ferry::gpu::rpc {

// A format that a kernel gave to printf. Its arguments arrive as a block of bytes.
class DevicePrintf {
public:
  enum class Layout {
    Aligned, // NVIDIA: each argument at a multiple of its size
    Packed,  // AMD
  };

  DevicePrintf(std::string_view format, Layout layout);

  std::size_t argumentBytes() const { return argumentBytes_; }
  // The device addresses of the strings that the format prints, without the null ones.
  std::vector<std::uint64_t> stringAddresses(std::string_view arguments) const;
  // `strings` are the contents at those addresses.
  std::string render(std::string_view arguments, std::span<const std::string> strings) const;

private:
  enum class Type { None, Int, Long, Double, Pointer, String };
  struct Piece {
    std::string text; // a conversion for the host's printf, or plain text if there is no type
    Type type = Type::None;
    std::size_t offset = 0;
    std::vector<std::size_t> starOffsets;
  };

  std::size_t place(std::size_t bytes);
  Piece parseConversion(std::string_view &format);

  Layout layout_;
  std::size_t argumentBytes_ = 0;
  std::vector<Piece> pieces_;
};

} // namespace ferry::gpu::rpc
