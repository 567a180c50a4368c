#pragma once

#include "support/fail.h"

#include <llvm/Support/MemoryBuffer.h>

namespace ferry::tool {

// A file that a user names and may have edited. Throws if it cannot be read.
class TextFile {
public:
  explicit TextFile(const std::string &path) {
    auto opened = llvm::MemoryBuffer::getFile(path);
    if (!opened) fail(Error::Kind::Program, "cannot read {}: {}", path, opened.getError().message());
    buffer_ = std::move(*opened);
    text_ = buffer_->getBuffer();
    text_.consume_front("\xef\xbb\xbf");
    if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff"))
      fail(Error::Kind::Program, "{} is in UTF-16\nsave it as UTF-8", path);
  }

  llvm::StringRef text() const { return text_; }

private:
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
  llvm::StringRef text_;
};

} // namespace ferry::tool
