#include "support/report.h"

#include <cstdio>

namespace ferry {

void report(Severity severity, Site site, std::string_view message) {
  std::string text = site.describe();
  if (!text.empty()) text += ": ";
  text += severity == Severity::Error ? "ferry: error: " : "ferry: warning: ";
  for (const char character : message) {
    text += character;
    if (character == '\n') text += "  ";
  }
  if (site.address() && !site.place().known()) text += "\n  compile with -g to see variable names and source lines";
  printToStderr(text + '\n');
}

void printToStderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

} // namespace ferry
