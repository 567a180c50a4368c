// Stands in for the image that a compiler builds for the CPU device.
#include <cstdint>

extern "C" {

int omp_get_device_num();
int omp_get_num_devices();
int omp_get_initial_device();
int omp_is_initial_device();

int counter = 7;
int *lifeStage = nullptr;

void increment() { ++counter; }
void echo(std::uintptr_t *result, std::uintptr_t word) { *result = word; }
void echoByAddress(std::uintptr_t **arguments) { *reinterpret_cast<std::uintptr_t *>(*arguments[0]) = *arguments[1]; }

void askAboutDevices(int *answers) {
  answers[0] = omp_get_device_num();
  answers[1] = omp_get_num_devices();
  answers[2] = omp_get_initial_device();
  answers[3] = omp_is_initial_device();
}
}

namespace {

struct Witness {
  Witness() { *lifeStage = 1; }
  ~Witness() { *lifeStage = 2; }
} const witness;

} // namespace
