#include "tool/flags.h"

#include "support/analysis.h"
#include "support/environment.h"
#include "support/fail.h"
#include "support/report.h"
#include "tool/compiler.h"
#include "tool/installation.h"
#include "tool/shell.h"

#include <llvm/Config/llvm-config.h>

#include <fstream>
#include <optional>
#include <unistd.h>
#include <vector>

namespace ferry::tool {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Named here, it comes before libomp, and so it is Ferry that makes `nowait` tasks.
Words findRuntime() {
  const std::string directory = runtimeDirectory();
  return {"-L" + directory, "-Xlinker", "-rpath", "-Xlinker", directory, "-lferry"};
}

Words cpuDevice() { return {"-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"}; }

Words clangFlags(int release) {
  Words flags = cpuDevice();
  // Debian installs omp.h for one release at a time. A compiler's own comes first.
  if (!fs::path(FERRY_OMP_HEADER_DIR).string().ends_with(fmt::format("/{}/include", release)) &&
      fs::exists(FERRY_OMP_HEADER_DIR))
    flags = flags + Words{"-idirafter", FERRY_OMP_HEADER_DIR};
  // Up to 20, Clang links the GPUs' device runtime even for the CPU.
  if (release <= 20) flags.emplace_back("-nogpulib");
  // The same flags then serve for compiling alone.
  return flags + Words{"--start-no-unused-arguments"} + findRuntime() + Words{"--end-no-unused-arguments"};
}

Words flangFlags() {
  const Words inlineLoops{"-Xflang", "-mlink-builtin-bitcode", "-Xflang", runtimeDirectory() / "flang-loops.bc"};
  return cpuDevice() + inlineLoops + findRuntime();
}

// None if Ferry was not built beside that GCC, or if that GCC does not need the plugin.
Words gccPlugin(std::string_view name, const Compiler &compiler) {
  const fs::path plugin = runtimeDirectory() / fmt::format("ferry-{}-gcc-{}.so", name, compiler.version);
  return fs::exists(plugin) ? Words{"-fplugin=" + plugin.string()} : Words();
}

Words gccFlags(const Compiler &compiler) {
  return Words{"-fopenacc", "-foffload=disable"} + gccPlugin("globals", compiler) + findRuntime();
}

Words buildFlags(const Compiler &compiler) {
  switch (compiler.family) {
  case Compiler::Family::Clang: return clangFlags(compiler.release);
  case Compiler::Family::Flang: return flangFlags();
  case Compiler::Family::Gcc: return gccFlags(compiler);
  }
  return {};
}

Words eachAfter(const std::string &option, const Words &words) {
  Words flags;
  for (const std::string &word : words) flags = flags + Words{option, word};
  return flags;
}

Words checkFlags(const Compiler &compiler) {
  const fs::path directory = runtimeDirectory();
  // LLVM loads only a pass that was built for its own release.
  const bool takesPass = compiler.release == LLVM_VERSION_MAJOR;
  Words compile{"-g", "-fpass-plugin=" + (directory / "ferry-instrument.so").string()}, wraps;
  // Any program may hold an object that another compiler has built.
  const Words link{directory / "libferry-hooks.a", directory / Analysis::fileName};
  if (!takesPass) {
    // Other compilers have hooks of their own, which must see each access and each return as the source has it.
    compile = {"-g", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"};
    wraps = {"--wrap", "memcpy", "--wrap", "memmove", "--wrap", "memset"};
  }
  if (compiler.family == Compiler::Family::Gcc) {
    // The specs give -fsanitize=thread to the compiler alone, so that its library is not linked.
    return compile + gccPlugin("instrument", compiler) +
           Words{"-specs=" + (directory / "check.specs").string(), "-mstringop-strategy=libcall"} +
           eachAfter("-Xlinker", wraps + link);
  }
  // Clang 19 hands a device's options to its driver, and later ones to the linker.
  const Words forDevice = (compiler.release == 19 ? eachAfter("-Xlinker", wraps) : wraps) + link;
  const Words links = eachAfter("-Xlinker", wraps + link) + eachAfter("-Xoffload-linker", forDevice);
  if (compiler.family == Compiler::Family::Flang) return compile + links;
  if (!takesPass)
    compile = compile + Words{"-fsanitize-coverage=func,trace-loads,trace-stores", "-fno-sanitize-link-runtime",
                              "-finstrument-functions-after-inlining", "-fno-vectorize", "-fno-slp-vectorize"};
  return compile + Words{"--start-no-unused-arguments"} + links + Words{"--end-no-unused-arguments"};
}

// A shell splits the result of $(ferry flags ...) at every blank, quoted or not. Compilers read quotes in a file.
std::optional<std::string> asResponseFile(const std::string &line) {
  const auto home = environment::text("HOME");
  auto cache = environment::text("XDG_CACHE_HOME");
  if (!cache && home) cache = *home + "/.cache";
  if (!cache || !isPlainWord(*cache)) return std::nullopt;

  const fs::path file = fs::absolute(*cache) / fmt::format("ferry/flags-{:016x}", std::hash<std::string>()(line));
  const fs::path draft = fmt::format("{}.{}", file.string(), getpid());
  std::error_code error;
  create_directories(file.parent_path(), error);
  if (!(std::ofstream(draft) << line << '\n' << std::flush)) return std::nullopt;
  rename(draft, file); // a parallel build may be reading it
  return '@' + file.string();
}

} // namespace

void printFlags(const FlagsOptions &options) {
  const Compiler compiler = Compiler::identify(options.compiler);
  Words flags = buildFlags(compiler);
  if (options.check) flags = flags + checkFlags(compiler);

  std::string line;
  for (const std::string &flag : flags) line += (line.empty() ? "" : " ") + quoteWord(flag);
  if (!options.quoted && !std::ranges::all_of(flags, isPlainWord)) {
    if (const auto file = asResponseFile(line))
      line = *file;
    else
      report(Severity::Warning, {},
             "these flags hold quotes, so pass them through eval\n"
             "or set XDG_CACHE_HOME to a writable folder without blanks, where they can be kept in a file");
  }
  fmt::print("{}\n", line);
}

} // namespace ferry::tool
