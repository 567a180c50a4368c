#include "instrument/marks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace ferry::instrument {

using namespace llvm;

namespace {

// In a shorter loop the inline tests are cheaper than the calls.
constexpr std::uint64_t fewestRounds = 16;
constexpr std::int64_t widestMerge = 64;

// All rounds of one or more marks.
struct Sweep {
  Mark mark;
  const SCEV *first, *stride;
  std::int64_t bytes;
  // A store that happens in every round is noted before the loop; any other must need no note.
  bool notes;
  Value *firstValue = nullptr, *strideValue = nullptr;
};

class LoopPlan {
public:
  static std::optional<LoopPlan> make(Loop &loop, ScalarEvolution &evolution, const DominatorTree &dominators,
                                      const TargetLibraryInfo &library) {
    if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || !loop.isSafeToClone()) return std::nullopt;
    const SCEV *taken = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute>(taken) || evolution.getTypeSizeInBits(taken->getType()) > 64) return std::nullopt;
    const bool exact = loop.getExitingBlock() == loop.getLoopLatch() && taken == evolution.getBackedgeTakenCount(&loop);

    LoopPlan plan(loop, evolution);
    plan.rounds_ = evolution.getTripCountFromExitCount(taken, plan.indexType(), &loop);
    bool leavesLoads = false;
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block) {
        const auto mark = Mark::at(instruction);
        if (mark ? (mark->kind & endsScope) != 0 : mayChangeStates(instruction, library)) return std::nullopt;
        if (mark && !plan.add(*mark, exact && dominators.dominates(block, loop.getLoopLatch())))
          leavesLoads |= !(mark->kind & shadow::isStore);
      }
    // A load that is checked in its turn must not find later stores noted already.
    for (Sweep &sweep : plan.sweeps_) sweep.notes &= !leavesLoads;
    std::ranges::partition(plan.sweeps_, [](const Sweep &sweep) { return !sweep.notes; });
    return plan.expand() ? std::optional(std::move(plan)) : std::nullopt;
  }

  // This leaves the analyses out of date, so it comes after every plan of the function has been made.
  void apply() {
    BasicBlock *before = loop_->getLoopPreheader();
    Function *function = before->getParent();
    SmallVector<BasicBlock *> exits;
    loop_->getUniqueExitBlocks(exits);
    BasicBlock *entry = before->splitBasicBlock(before->getTerminator());

    ValueToValueMapTy clones;
    SmallVector<BasicBlock *> blocks{entry}, cloned;
    append_range(blocks, loop_->blocks());
    for (BasicBlock *block : blocks)
      clones[block] = cloned.emplace_back(CloneBasicBlock(block, clones, ".quiet", function));
    remapInstructionsInBlocks(cloned, clones);
    for (BasicBlock *exit : exits)
      for (PHINode &phi : exit->phis())
        for (unsigned index = 0, count = phi.getNumIncomingValues(); index < count; ++index) {
          Value *value = phi.getIncomingValue(index), *clone = clones.lookup(value);
          phi.addIncoming(clone ? clone : value, cast<BasicBlock>(clones[phi.getIncomingBlock(index)]));
        }
    for (CallInst *mark : hoisted_) cast<Instruction>(clones[mark])->eraseFromParent();

    BasicBlock *check = BasicBlock::Create(function->getContext(), "", function);
    before->getTerminator()->eraseFromParent();
    IRBuilder<> builder(before);
    builder.CreateCondBr(builder.CreateICmpUGE(roundsValue_, builder.getInt64(fewestRounds)), check, entry);
    for (const Sweep &sweep : sweeps_) {
      builder.SetInsertPoint(check);
      check = &sweep == &sweeps_.back() ? cloned.front() : BasicBlock::Create(function->getContext(), "", function);
      builder.CreateCondBr(emitCheck(builder, sweep), check, entry);
    }
  }

private:
  LoopPlan(Loop &loop, ScalarEvolution &evolution) : loop_(&loop), evolution_(&evolution) {}

  Type *indexType() const { return Type::getInt64Ty(loop_->getHeader()->getContext()); }

  static bool mayChangeStates(Instruction &instruction, const TargetLibraryInfo &library) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    LibFunc known{};
    return call && !isa<IntrinsicInst>(call) && !call->onlyReadsMemory() &&
           !(library.getLibFunc(*call, known) && call->onlyWritesMemory());
  }

  bool add(const Mark &mark, bool inEveryRound) {
    const auto *bytes = dyn_cast<ConstantInt>(mark.bytes);
    const SCEV *first = evolution_->getSCEV(mark.address), *stride = evolution_->getZero(indexType());
    if (const auto *series = dyn_cast<SCEVAddRecExpr>(first);
        series && series->getLoop() == loop_ && series->isAffine()) {
      first = series->getStart();
      stride = series->getStepRecurrence(*evolution_);
    }
    if (!bytes || !evolution_->isLoopInvariant(first, loop_)) return false;
    hoisted_.push_back(mark.call);
    const Sweep added{mark, first, stride, bytes->getSExtValue(), inEveryRound && (mark.kind & shadow::isStore)};
    if (none_of(sweeps_, [&](Sweep &sweep) { return merge(sweep, added); })) sweeps_.push_back(added);
    return true;
  }

  // Neighbouring loads, as in a stencil or of a struct's members, are looked at as one.
  bool merge(Sweep &sweep, const Sweep &added) const {
    if (sweep.mark.kind != added.mark.kind || (added.mark.kind & shadow::isStore) || sweep.stride != added.stride)
      return false;
    const auto distance = evolution_->computeConstantDifference(added.first, sweep.first);
    if (!distance || distance->abs().ugt(widestMerge)) return false;
    const std::int64_t offset = distance->getSExtValue();
    sweep.bytes = std::max(sweep.bytes, offset + added.bytes) - std::min<std::int64_t>(offset, 0);
    if (offset < 0) sweep.first = added.first;
    return true;
  }

  bool expand() {
    Instruction *end = loop_->getLoopPreheader()->getTerminator();
    SCEVExpander expander(*evolution_, "ferry");
    const auto safe = [&](const SCEV *each) { return expander.isSafeToExpandAt(each, end); };
    if (sweeps_.empty() || !safe(rounds_) ||
        !all_of(sweeps_, [&](auto &each) { return safe(each.first) && safe(each.stride); }))
      return false;
    roundsValue_ = expander.expandCodeFor(rounds_, indexType(), end);
    for (Sweep &sweep : sweeps_) {
      sweep.firstValue = expander.expandCodeFor(sweep.first, sweep.first->getType(), end);
      sweep.strideValue = expander.expandCodeFor(sweep.stride, indexType(), end);
    }
    return true;
  }

  Value *emitCheck(IRBuilder<> &builder, const Sweep &sweep) const {
    builder.SetCurrentDebugLocation(sweep.mark.call->getDebugLoc());
    const FunctionCallee hook = sweep.mark.call->getModule()->getOrInsertFunction(
        sweep.notes ? "__ferry_check_stores" : "__ferry_check_quiet", builder.getInt8Ty(), builder.getPtrTy(),
        indexType(), builder.getInt32Ty(), indexType(), indexType());
    CallInst *call = builder.CreateCall(hook, {builder.CreateFreeze(sweep.firstValue), builder.getInt64(sweep.bytes),
                                               builder.getInt32(sweep.mark.kind), sweep.strideValue, roundsValue_});
    call->setDoesNotThrow();
    call->setCannotMerge();
    return builder.CreateIsNotNull(call);
  }

  Loop *loop_;
  ScalarEvolution *evolution_;
  const SCEV *rounds_ = nullptr;
  Value *roundsValue_ = nullptr;
  SmallVector<Sweep, 8> sweeps_;
  SmallVector<CallInst *> hoisted_;
};

} // namespace

bool hoistMarks(LoopInfo &loops, ScalarEvolution &evolution, const DominatorTree &dominators,
                const TargetLibraryInfo &library) {
  std::vector<LoopPlan> plans;
  for (Loop *loop : loops.getLoopsInPreorder())
    if (auto plan = LoopPlan::make(*loop, evolution, dominators, library)) plans.push_back(std::move(*plan));
  for (LoopPlan &plan : plans) plan.apply();
  return !plans.empty();
}

} // namespace ferry::instrument
