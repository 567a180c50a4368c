#include "cuda/cubin.h"

#include "support/elf.h"

namespace ferry::cuda {
namespace {

using namespace llvm::ELF;

// CUDA 13 no longer marks an image such as sm_90a in the header, but among the attributes of a section.
// Each is a format, a kind and a 16-bit value, which in one format is the length of what follows.
bool hasExactTargetAttribute(const ElfFile &file) {
  constexpr std::uint8_t formatWithPayload = 4, exactTarget = 9;
  for (const auto &section : unwrap(file.sections())) {
    if (unwrap(file.getSectionName(section)) != ".nv.compat") continue;
    const auto bytes = unwrap(file.getSectionContents(section));
    for (size_t at = 0; at + 4 <= bytes.size(); at += 4) {
      const unsigned value = llvm::support::endian::read16le(&bytes[at + 2]);
      if (bytes[at] == formatWithPayload)
        at += value;
      else if (bytes[at + 1] == exactTarget)
        return value != 0;
    }
  }
  return false;
}

} // namespace

int rankCubin(plugin::Image image, unsigned capability) {
  const ElfFile file = openElf(image);
  const auto &header = file.getHeader();
  if (header.e_machine != EM_CUDA) return 0;
  const bool oldLayout = header.e_ident[EI_ABIVERSION] <= ELFABIVERSION_CUDA_V1;
  const unsigned target =
      oldLayout ? header.e_flags & EF_CUDA_SM : (header.e_flags & EF_CUDA_SM_MASK) >> EF_CUDA_SM_OFFSET;
  const bool exact = (header.e_flags & (oldLayout ? EF_CUDA_ACCELERATORS_V1 : EF_CUDA_ACCELERATORS)) != 0 ||
                     hasExactTargetAttribute(file);

  // Other code runs on the later GPUs of its generation too.
  const bool runs = exact ? target == capability : target / 10 == capability / 10 && target <= capability;
  return runs ? static_cast<int>(2 * target + exact) : 0;
}

} // namespace ferry::cuda
