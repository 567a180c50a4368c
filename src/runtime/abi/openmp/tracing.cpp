// LLVM's routines with which a program steers the trace.
#include "abi/openmp/layouts.h"
#include "observe/trace/trace.h"
#include "platform/fatal.h"
#include "platform/platform.h"

#include <cstdio>

using namespace ferry;

FERRY_EXPORT void __tgt_set_info_flag(std::uint32_t bits) noexcept try {
  platform::start(); // or LIBOMPTARGET_INFO would be read later, and win
  observe::trace::select(Flags<observe::trace::Info>(bits));
} catch (...) {
  reportCurrentException({});
}

FERRY_EXPORT void ompx_dump_mapping_tables() noexcept try {
  std::vector<std::vector<Entry>> tables(platform::deviceCount());
  for (OffloadDevice *open : platform::openDevices())
    if (const size_t index = number(open->device.id()); index < tables.size())
      tables[index] = open->environment.entries();

  const Site site = Site::ofText(";libomptarget;libomptarget;0;0;;");
  for (int index = 0; const std::vector<Entry> &entries : tables)
    std::fputs(observe::trace::describeTable(DeviceId{index++}, site, entries).c_str(), stdout);
} catch (...) {
  reportCurrentException({});
}
