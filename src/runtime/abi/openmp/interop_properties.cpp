// The routines that read an interop object.
#include "abi/openmp/interop.h"
#include "abi/openmp/libomp_entry_points.h"

#include <variant>

using namespace ferry;
using namespace ferry::openmp;

namespace {

enum class Code : int { NoValue = 1, Success = 0, Empty = -1, OutOfRange = -2, Int = -3, Pointer = -4, Text = -5 };

using Value = std::variant<std::intptr_t, void *, const char *>;

struct Property {
  const char *name, *type;
  Value (*read)(const Interop &);
};

const plugin::InteropInfo &infoOf(const Interop &interop) { return interop.device.info().interop; }

// From omp_ipr_fr_id, which is -1, downwards.
constexpr Property properties[] = {
    {"fr_id", "omp_intptr_t", [](const Interop &from) -> Value { return std::intptr_t{infoOf(from).foreignRuntime}; }},
    {"fr_name", "const char *", [](const Interop &from) -> Value { return infoOf(from).foreignRuntimeName; }},
    {"vendor", "omp_intptr_t", [](const Interop &from) -> Value { return std::intptr_t{infoOf(from).vendor}; }},
    {"vendor_name", "const char *", [](const Interop &from) -> Value { return infoOf(from).vendorName; }},
    {"device_num", "int", [](const Interop &from) -> Value { return std::intptr_t{number(from.device.id())}; }},
    {"platform", "void *", [](const Interop &from) -> Value { return infoOf(from).platform; }},
    {"device", "void *", [](const Interop &from) -> Value { return infoOf(from).device; }},
    {"device_context", "void *", [](const Interop &from) -> Value { return infoOf(from).context; }},
    {"targetsync", "void *",
     [](const Interop &from) -> Value { return from.queue ? from.queue->nativeHandle() : nullptr; }},
};

const Property *findProperty(int id) {
  return id < 0 && id >= -static_cast<int>(std::size(properties)) ? &properties[-id - 1] : nullptr;
}

template <class Type> Type read(const Interop *interop, int id, int *codeOut) {
  Type result{};
  Code code = Code::Success;
  if (!interop) {
    code = Code::Empty;
  } else if (const Property *property = findProperty(id); !property) {
    code = Code::OutOfRange;
  } else if (const Value value = property->read(*interop); const Type *typed = std::get_if<Type>(&value)) {
    result = *typed;
    if (std::is_pointer_v<Type> && !result) code = Code::NoValue;
  } else {
    code = std::array{Code::Int, Code::Pointer, Code::Text}[value.index()];
  }
  if (codeOut) *codeOut = static_cast<int>(code);
  return result;
}

} // namespace

FERRY_EXPORT std::intptr_t omp_get_interop_int(const Interop *interop, int id, int *code) noexcept {
  return read<std::intptr_t>(interop, id, code);
}

FERRY_EXPORT void *omp_get_interop_ptr(const Interop *interop, int id, int *code) noexcept {
  return read<void *>(interop, id, code);
}

FERRY_EXPORT const char *omp_get_interop_str(const Interop *interop, int id, int *code) noexcept {
  return read<const char *>(interop, id, code);
}

FERRY_EXPORT const char *omp_get_interop_name(const Interop * /*interop*/, int id) noexcept {
  return findProperty(id) ? findProperty(id)->name : nullptr;
}

FERRY_EXPORT const char *omp_get_interop_type_desc(const Interop *interop, int id) noexcept {
  return interop && findProperty(id) ? findProperty(id)->type : nullptr;
}

// There are none beyond those of the specification.
FERRY_EXPORT int omp_get_num_interop_properties(const Interop * /*interop*/) noexcept { return 0; }

FERRY_EXPORT const char *omp_get_interop_rc_desc(const Interop * /*interop*/, int code) noexcept {
  constexpr std::array texts = {"the property has no value",      "success",
                                "the object is omp_interop_none", "there is no such property",
                                "the property is an integer",     "the property is a pointer",
                                "the property is a string",       "another error"};
  const std::int64_t index = std::int64_t{1} - code;
  return index >= 0 && index < std::ssize(texts) ? texts[index] : nullptr;
}

// libomp passes these calls on only to a library that comes after it, and a preloaded Ferry comes before.
#define FERRY_ALSO_AS_LIBOMP(name)                                                                                     \
  FERRY_EXPORT_AS_LIBOMP(name, name);                                                                                  \
  asm(".symver " #name ", " #name "@@VERS1.0, remove")

FERRY_ALSO_AS_LIBOMP(omp_get_interop_int);
FERRY_ALSO_AS_LIBOMP(omp_get_interop_ptr);
FERRY_ALSO_AS_LIBOMP(omp_get_interop_str);
FERRY_ALSO_AS_LIBOMP(omp_get_interop_name);
FERRY_ALSO_AS_LIBOMP(omp_get_interop_type_desc);
FERRY_ALSO_AS_LIBOMP(omp_get_num_interop_properties);
FERRY_ALSO_AS_LIBOMP(omp_get_interop_rc_desc);
