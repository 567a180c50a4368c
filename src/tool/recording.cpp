#include "tool/recording.h"

#include "records/journal.h"
#include "support/fail.h"
#include "support/report.h"
#include "tool/installation.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace ferry::tool {
namespace {

constexpr int cannotExecute = 126, notFound = 127, signalBase = 128;

// Waits for the program, and hands it the signals that are sent to the tool.
int runAndWait(const Command &command) {
  sigset_t awaited, original;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&awaited, signal);
  const auto childHandler = std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &original);

  const pid_t child = fork();
  if (child < 0) fail(Error::Kind::Unavailable, "cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, childHandler);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    execOnFerry(command);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    // The terminal's signals reach the program by themselves.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) kill(child, signal);
  }
  return status;
}

} // namespace

Recording::Recording(const Command &command, const char *variable) {
  runtimeDirectory(); // fails here, and not in the child, if the runtime is missing
  std::string pattern = absolute(std::filesystem::temp_directory_path()) / "ferry-XXXXXX";
  if (!mkdtemp(pattern.data()))
    fail(Error::Kind::Unavailable, "cannot make {}: {}\nset TMPDIR to a writable folder", pattern,
         std::strerror(errno));
  folder_ = pattern;
  setenv(variable, pattern.c_str(), 1);
  waitStatus_ = runAndWait(command);

  const bool started =
      !WIFEXITED(waitStatus_) || (WEXITSTATUS(waitStatus_) != cannotExecute && WEXITSTATUS(waitStatus_) != notFound);
  if (started && journals().empty())
    report(Severity::Warning, {},
           fmt::format(
               "'{}' did not offload anything\n'ferry flags COMPILER' prints the flags that build for the CPU device",
               command.front()));
}

Recording::~Recording() { removeFolder(); }

void Recording::removeFolder() {
  std::error_code ignored;
  remove_all(folder_, ignored);
}

std::vector<std::filesystem::path> Recording::journals() const {
  std::vector<std::filesystem::path> files;
  for (const auto &entry : std::filesystem::directory_iterator(folder_))
    if (entry.path().extension() == records::Journal::suffix) files.push_back(entry.path());
  return files;
}

int Recording::passOnStatus() {
  if (WIFEXITED(waitStatus_)) return WEXITSTATUS(waitStatus_);
  removeFolder();
  const int signal = WTERMSIG(waitStatus_);
  // The tool's core would overwrite the program's.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return signalBase + signal;
}

} // namespace ferry::tool
