// Accesses are marked before the optimiser can add, drop or merge any, so the checks follow the source. A mark is a
// call that touches no memory of the program, and is turned into real code after the optimiser is done.
#pragma once

#include "hooks/shadow.h"

#include <optional>

namespace llvm {
class CallInst;
class Function;
class Instruction;
class LoopInfo;
class Module;
class ScalarEvolution;
class DominatorTree;
class TargetLibraryInfo;
class Value;
} // namespace llvm

namespace ferry::instrument {

// A kind of mark beside the accesses: these bytes of the stack go out of scope.
inline constexpr std::uint32_t endsScope = 8;

struct Mark {
  llvm::CallInst *call;
  llvm::Value *address, *bytes;
  std::uint32_t kind;

  static std::optional<Mark> at(llvm::Instruction &instruction);
};

void placeMarks(llvm::Module &module);
// Inlining shows more variables to be private to their function. Without marks they can go into registers.
bool dropPrivateMarks(llvm::Function &function);
// Gives each innermost loop a copy without the marks that can be checked for all rounds at once.
bool hoistMarks(llvm::LoopInfo &loops, llvm::ScalarEvolution &evolution, const llvm::DominatorTree &dominators,
                const llvm::TargetLibraryInfo &library);
void lowerMarks(llvm::Module &module);

} // namespace ferry::instrument
