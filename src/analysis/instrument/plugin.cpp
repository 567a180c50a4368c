// Puts the steps of marks.h into the pipeline of a compiler that is given -fpass-plugin.
#include "instrument/marks.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

namespace ferry::instrument {

using namespace llvm;

namespace {

template <void (&Step)(Module &)> struct ModuleStep : PassInfoMixin<ModuleStep<Step>> {
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    Step(module);
    return PreservedAnalyses::none();
  }
};

struct DropPrivateMarks : PassInfoMixin<DropPrivateMarks> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    return dropPrivateMarks(function) ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

struct HoistMarks : PassInfoMixin<HoistMarks> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    const bool changed = hoistMarks(
        analyses.getResult<LoopAnalysis>(function), analyses.getResult<ScalarEvolutionAnalysis>(function),
        analyses.getResult<DominatorTreeAnalysis>(function), analyses.getResult<TargetLibraryAnalysis>(function));
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

void addSteps(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(ModuleStep<placeMarks>()); });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(DropPrivateMarks()); });
  builder.registerVectorizerStartEPCallback([](FunctionPassManager &passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O0) return;
    passes.addPass(LoopSimplifyPass());
    passes.addPass(LCSSAPass());
    passes.addPass(HoistMarks());
  });
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(ModuleStep<lowerMarks>());
  });
}

} // namespace
} // namespace ferry::instrument

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Ferry", LLVM_VERSION_STRING, ferry::instrument::addSteps};
}
