#include "records/journal.h"

#include "support/fail.h"
#include "support/report.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace ferry::records {

Journal::Journal(const std::string &folder) : path_(fmt::format("{}/XXXXXX{}", folder, suffix)) {
  const int file = mkstemps(path_.data(), suffix.size());
  if (file < 0)
    fail(Error::Kind::Unavailable,
         "cannot leave records in {}: {}\nacross machines, put the launcher first: mpirun ferry ... -- PROGRAM", folder,
         std::strerror(errno));
  close(file);
}

void Journal::append(const std::string &line) {
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (!std::cmp_equal(::write(file, line.data(), line.size()), line.size()) && !std::exchange(warned_, true))
    report(Severity::Warning, {}, fmt::format("records are lost: cannot write {}: {}", path_, std::strerror(errno)));
  close(file);
}

} // namespace ferry::records
