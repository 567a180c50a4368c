#include "host/openmp/imports.h"

#include "support/fail.h"

#include <array>
#include <atomic>
#include <utility>

namespace ferry::host {
namespace {

constinit std::atomic<int> deviceCount = 0;

int countDevices() { return deviceCount.load(std::memory_order_relaxed); }

// A function for each device number gives the right answer on any thread, with no state to pass on.
template <int Value> int answer() { return Value; }
constexpr auto answers = []<int... Value>(std::integer_sequence<int, Value...>) {
  return std::array{&answer<Value>...};
}(std::make_integer_sequence<int, 256>());

} // namespace

AnyFunction findOpenMpImport(std::string_view name, DeviceId device) {
  // Fortran's spelling of a routine without arguments.
  if (name.ends_with('_')) name.remove_suffix(1);
  if (name == "omp_is_initial_device") return reinterpret_cast<AnyFunction>(&answer<0>);
  if (name == "omp_get_num_devices" || name == "omp_get_initial_device")
    return reinterpret_cast<AnyFunction>(&countDevices);
  if (name != "omp_get_device_num") return nullptr;
  if (std::cmp_greater_equal(number(device), answers.size()))
    fail(Error::Kind::Unavailable, "a CPU device's number must be below {}", answers.size());
  return reinterpret_cast<AnyFunction>(answers[number(device)]);
}

void setDeviceCount(int count) { deviceCount.store(count, std::memory_order_relaxed); }

} // namespace ferry::host
