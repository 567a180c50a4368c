// The command line of `ferry`. Each subcommand's work is in a file of its own, which needs no CLI11.
#include "support/report.h"
#include "tool/check.h"
#include "tool/devices.h"
#include "tool/flags.h"
#include "tool/merge.h"
#include "tool/profile.h"
#include "tool/run.h"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <span>

namespace ferry::tool {
namespace {

// For a wrong command line and for the tool's own failures. 1 is left for findings.
constexpr int failureStatus = 2;

class ProgramUsage : public CLI::Formatter {
  std::string make_usage(const CLI::App *app, std::string name) const override {
    std::string usage = Formatter::make_usage(app, name);
    return usage.insert(usage.find('\n'), " -- PROGRAM [ARGUMENTS...]");
  }
};

class CommandLine {
public:
  // The parser never sees what follows `--`, so a program gets its arguments exactly as they were typed.
  explicit CommandLine(std::span<char *> words) {
    const auto mark = std::ranges::find(words, std::string_view("--"));
    ours_.assign(std::make_reverse_iterator(mark), words.rend());
    fromMark_.assign(mark, words.end());

    app_.set_version_flag("-V,--version", "ferry " FERRY_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("'ferry SUBCOMMAND --help' and 'man ferry' say more.");
    addRun();
    addFlags();
    addCheck();
    addProfile();
    addMerge();
    app_.add_subcommand("devices", "List the devices, and say why a plugin found none")->callback(printDevices);
  }

  int execute() {
    try {
      app_.parse(ours_);
      if (app_.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
    } catch (const CLI::Success &request) {
      return app_.exit(request);
    } catch (const CLI::ParseError &error) {
      report(Severity::Error, {}, std::string(error.what()) + "\nsee 'ferry --help'");
      return failureStatus;
    }
    return status_;
  }

private:
  // A subcommand that ends in a program to run. `action` returns the exit status.
  CLI::App *addLauncher(const char *name, const char *summary, std::function<int(const Command &)> action) {
    CLI::App *launcher = app_.add_subcommand(name, summary)->prefix_command();
    launcher->formatter(std::make_shared<ProgramUsage>());
    return launcher->callback([this, launcher, action = std::move(action)] { status_ = action(program(*launcher)); });
  }

  // The mark may be left out. One that follows the program's name is then among the program's arguments.
  Command program(const CLI::App &launcher) const {
    Command command = launcher.remaining();
    if (!command.empty() && command.front().starts_with('-')) throw CLI::ExtrasError({command.front()});
    command.insert(command.end(), fromMark_.begin() + (command.empty() && !fromMark_.empty()), fromMark_.end());
    if (command.empty()) throw CLI::RequiredError("A program to run");
    return command;
  }

  void addRun() {
    addLauncher("run", "Run an OpenMP or OpenACC program on Ferry",
                [](const Command &command) -> int { execOnFerry(command); });
  }

  void addFlags() {
    const auto options = std::make_shared<FlagsOptions>();
    CLI::App *flags = app_.add_subcommand("flags", "Print the flags that build for the CPU device");
    flags->add_option("COMPILER", options->compiler, "A name or a path: clang-22, flang-22, gfortran, mpicc, ...")
        ->required();
    flags->add_flag("--check", options->check, "Let 'ferry check' see every load and store");
    flags->add_flag("--quoted", options->quoted, "Quote blanks for make or eval, and never print @FILE");
    flags->footer("They go after the sources: clang-22 solver.c $(ferry flags clang-22)");
    flags->callback([options] { printFlags(*options); });
  }

  void addCheck() {
    const auto options = std::make_shared<CheckOptions>();
    CLI::App *check = addLauncher("check", "Run a program and report its mapping mistakes",
                                  [options](const Command &command) { return runCheck(*options, command); });
    check->add_option("--json", options->json, "Also write the findings to this file")->type_name("FILE");
    check->add_option("--suppress", options->suppress, "Leave out the findings of a kind at a place")
        ->type_name("KIND:FILE[:LINE]")
        ->allow_extra_args(false);
    check->add_option("--suppressions", options->suppressionFiles, "Read such rules from a file, one on each line")
        ->type_name("FILE")
        ->allow_extra_args(false);
    check->footer("The exit status is the program's own if that is not 0, and otherwise 1 if there are findings.");
  }

  void addProfile() {
    const auto options = std::make_shared<ProfileOptions>();
    CLI::App *profile = addLauncher("profile", "Run a program and report where its offload time and bytes go",
                                    [options](const Command &command) { return runProfile(*options, command); });
    profile->add_option("-o,--output", options->timeline, "The timeline for Perfetto; the summary goes beside it")
        ->type_name("FILE")
        ->capture_default_str();
  }

  void addMerge() {
    const auto options = std::make_shared<MergeOptions>();
    CLI::App *merge = app_.add_subcommand("merge", "Join the findings or the profile summaries of several ranks");
    merge->add_option("FILE", options->files, "Files from 'ferry check --json' or 'ferry profile'")->required();
    merge->add_option("--json", options->json, "Also write the result to this file")->type_name("FILE");
    merge->callback([this, options] { status_ = runMerge(*options); });
  }

  CLI::App app_{"Ferry, an offload runtime for OpenMP and OpenACC programs", "ferry"};
  std::vector<std::string> ours_; // last first, as the parser takes them
  std::vector<std::string> fromMark_;
  int status_ = 0;
};

} // namespace
} // namespace ferry::tool

int main(int argc, char **argv) {
  using namespace ferry;
  try {
    const int status = tool::CommandLine({argv + std::min(argc, 1), argv + argc}).execute();
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception &error) {
    report(Severity::Error, {}, error.what());
    return tool::failureStatus;
  }
}
