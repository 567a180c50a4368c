// The records as JSON, for the journal between a program and the tool and for the files that users get.
#pragma once

#include "records/finding.h"
#include "records/profile_row.h"

#include <llvm/Support/JSON.h>

namespace ferry::records {

llvm::json::Value toJSON(const Finding &finding);
llvm::json::Value toJSON(const ProfileRow &row);
bool fromJSON(const llvm::json::Value &value, Finding &finding, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &value, ProfileRow &row, llvm::json::Path path);

} // namespace ferry::records
