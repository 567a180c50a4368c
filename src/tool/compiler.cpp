#include "tool/compiler.h"

#include "support/fail.h"
#include "tool/shell.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <cstdio>
#include <optional>

namespace ferry::tool {
namespace {

using Family = Compiler::Family;

constexpr int oldestClang = 19, oldestFlang = 22;

// Names such as clang++-22, flang-new-22 and x86_64-linux-gnu-gcc-12.
std::optional<Compiler> fromName(llvm::StringRef command) {
  const std::string name = command.substr(command.rfind('/') + 1).lower();
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(name).split(parts, '-');
  for (const llvm::StringRef part : parts) {
    const auto family = llvm::StringSwitch<std::optional<Family>>(part)
                            .Cases({"clang", "clang++"}, Family::Clang)
                            .Case("flang", Family::Flang)
                            .Cases({"gcc", "g++", "gfortran"}, Family::Gcc)
                            .Default(std::nullopt);
    if (family == Family::Gcc) return Compiler{*family};
    if (int release = 0; family && !parts.back().consumeInteger(10, release)) return Compiler{*family, release};
  }
  return std::nullopt;
}

std::string ask(const std::string &command, const std::string &option) {
  // NOLINTNEXTLINE(bugprone-command-processor): the only word from outside is quoted
  FILE *output = popen(("LC_ALL=C " + quoteWord(command) + ' ' + option + " </dev/null 2>/dev/null").c_str(), "r");
  if (!output) return {};
  std::array<char, 1024> text;
  const size_t length = std::fread(text.data(), 1, text.size(), output);
  pclose(output);
  return {text.data(), length};
}

std::optional<Compiler> fromVersion(llvm::StringRef text) {
  for (const auto &[marker, family] : {std::pair{"clang version ", Family::Clang},
                                       {"flang version ", Family::Flang},
                                       {"flang-new version ", Family::Flang}})
    if (int release = 0; !text.split(marker).second.consumeInteger(10, release)) return Compiler{family, release};
  const bool isGnu = text.contains("Free Software Foundation");
  if (isGnu && text.contains("source for copying conditions")) return Compiler{Family::Gcc};
  return std::nullopt;
}

} // namespace

Compiler Compiler::identify(const std::string &command) {
  const std::string trimmed = llvm::StringRef(command).trim().str();
  auto compiler = fromName(trimmed);
  if (!compiler) compiler = fromVersion(ask(trimmed, "--version"));
  if (!compiler)
    fail(Error::Kind::Program,
         "'{}' is not a compiler that Ferry knows\nname one such as clang-22, clang++-22, flang-22, gcc or gfortran",
         command);
  if (compiler->family == Family::Gcc) {
    compiler->version = llvm::StringRef(ask(trimmed, "-dumpfullversion")).trim();
    return *compiler;
  }
  const int oldest = compiler->family == Family::Flang ? oldestFlang : oldestClang;
  if (compiler->release < oldest)
    fail(Error::Kind::Program, "'{}' is release {}, and Ferry needs {} or later", command, compiler->release, oldest);
  return *compiler;
}

} // namespace ferry::tool
