#include "observe/trace/lines.h"

namespace ferry::observe::trace {

std::string nameOf(Name name) {
  const std::string expression = name.expression();
  return expression.empty() ? "unknown" : expression;
}

std::string shortPlace(const Place &place) {
  const std::string file = place.file.substr(place.file.rfind('/') + 1);
  return fmt::format("{}:{}:{}", file.empty() ? "unknown" : file, place.line, place.column);
}

std::string_view languageOf(const Construct &construct) {
  return construct.language == Construct::Language::OpenACC ? "OpenACC" : "OpenMP";
}

} // namespace ferry::observe::trace
