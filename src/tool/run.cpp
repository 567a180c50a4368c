#include "tool/run.h"

#include "support/report.h"
#include "tool/installation.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace ferry::tool {
namespace {

enum class End { Front, Back };

// An empty element would stand for the current directory, so an empty list gets no separator.
void addToList(const char *variable, const std::string &element, End end) {
  const char *list = std::getenv(variable);
  std::string value = element;
  if (list && *list) value = end == End::Front ? element + ':' + list : list + (':' + element);
  setenv(variable, value.c_str(), 1);
}

// The list cannot hold a blank, but the loader looks a bare name up in LD_LIBRARY_PATH.
void preload(const char *fileName, End end) {
  const auto directory = runtimeDirectory();
  const bool hasBlank = directory.string().contains(' ');
  addToList("LD_PRELOAD", hasBlank ? fileName : directory / fileName, end);
}

void putRuntimeInEnvironment() {
  addToList("LD_LIBRARY_PATH", runtimeDirectory(), End::Front);

  // Preloading also wins over a program's run path, and over libgomp.
  // The user's own preloads, such as an allocator, stay in front.
  preload(runtimeFileName, End::Back);

  // A shared AddressSanitizer otherwise refuses to start behind any preloaded library.
  addToList("ASAN_OPTIONS", "verify_asan_link_order=0", End::Front);
}

} // namespace

void preloadFirst(const char *fileName) { preload(fileName, End::Front); }

void execOnFerry(const Command &command) {
  putRuntimeInEnvironment();
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string &argument : command) arguments.push_back(const_cast<char *>(argument.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());

  const int cause = errno;
  const std::string &program = command.front();
  std::string message = fmt::format("cannot run '{}': {}", program, std::strerror(cause));
  if (cause == ENOENT && !program.contains('/') && access(program.c_str(), X_OK) == 0)
    message += fmt::format("\nwrite './{}' for a program in this directory", program);
  report(Severity::Error, {}, message);
  _exit(cause == ENOENT ? 127 : 126);
}

} // namespace ferry::tool
