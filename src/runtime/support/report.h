#pragma once

#include "support/source.h"

#include <string_view>

namespace ferry {

enum class Severity { Warning, Error };

// Writes "place: ferry: severity: message" to standard error, with further lines indented.
void report(Severity severity, Site site, std::string_view message);

// Writes all of `text` to standard error at once, so that threads do not mix their lines.
void printToStderr(std::string_view text);

} // namespace ferry
