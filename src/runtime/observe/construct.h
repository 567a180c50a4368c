#pragma once

#include "support/source.h"

namespace ferry {

// One execution of a directive, or one call of a memory routine.
struct Construct {
  enum class Kind : std::uint8_t { Enter, Exit, Update, Region, Routine };
  enum class Language : std::uint8_t { OpenMP, OpenACC };

  Kind kind = Kind::Routine;
  Language language = Language::OpenMP;
  bool nowait = false;
  // What it enters needs no exit, as with OpenACC's `declare`: it leaves when the host's storage is gone.
  bool endsWithHost = false;
  DeviceId device = DeviceId::Host;
  Site site;
  const void *returnAddress = nullptr;
  // The kernel of a region, or the name of a routine.
  const char *name = nullptr;
  // The queue that the program chose, as OpenACC's `async` does.
  int queue = noQueue;

  static constexpr int noQueue = INT32_MIN;
};

} // namespace ferry
