#include "instrument/marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::instrument {

using namespace llvm;
using namespace shadow;

namespace {

constexpr const char *markName = "__ferry_check_mark", *doneFlag = "ferry-check";

// Whether its address can reach a construct.
bool escapes(Value &variable) {
  SmallVector<Value *> pending{&variable};
  SmallPtrSet<Value *, 16> seen;
  while (!pending.empty())
    for (Use &use : pending.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user)) {
        if (seen.insert(user).second) pending.push_back(user);
      } else if (isa<StoreInst>(user) ? use.getOperandNo() == 0
                                      : !isa<LoadInst, ICmpInst, IntrinsicInst>(user) && !Mark::at(*user)) {
        return true;
      }
    }
  return false;
}

// Memory that no mapping can concern.
class PrivateMemory {
public:
  bool holds(Value *address, std::uint32_t kind) {
    Value *object = getUnderlyingObject(address);
    if (const auto *global = dyn_cast<GlobalVariable>(object)) return global->isConstant() || global->isThreadLocal();
    const auto *argument = dyn_cast<Argument>(object);
    if (!isa<AllocaInst>(object) && !(argument && argument->hasByValAttr())) return false;
    if (kind & byKernel) return true;
    const auto [known, isNew] = escaping_.try_emplace(object);
    if (isNew) known->second = escapes(*object);
    return !known->second;
  }

private:
  DenseMap<Value *, bool> escaping_;
};

// Such a load only keeps the neighbours of a bit-field that is assigned.
bool startsBitFieldStore(LoadInst &load) {
  Value *value = &load;
  for (const unsigned opcode : {Instruction::And, Instruction::Or}) {
    auto *next = value->hasOneUse() ? dyn_cast<Instruction>(value->user_back()) : nullptr;
    if (next && next->getOpcode() == opcode && (opcode == Instruction::Or || isa<Constant>(next->getOperand(1))))
      value = next;
    else if (opcode == Instruction::And)
      return false;
  }
  const auto *store = value->hasOneUse() ? dyn_cast<StoreInst>(value->user_back()) : nullptr;
  return store && store->getPointerOperand() == load.getPointerOperand();
}

FunctionCallee declareHook(Module &module, const char *name, ArrayRef<Type *> parameters) {
  FunctionCallee hook =
      module.getOrInsertFunction(name, FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false));
  auto *function = cast<Function>(hook.getCallee());
  function->setDoesNotThrow();
  // Each call stands for its own line.
  function->addFnAttr(Attribute::NoMerge);
  return hook;
}

void callScopeEnd(IRBuilder<> &builder, Value *begin, Value *end) {
  Type *pointer = builder.getPtrTy();
  builder.CreateCall(
      declareHook(*builder.GetInsertBlock()->getModule(), "__ferry_check_scope_end", {pointer, pointer, pointer}),
      {begin, end, Constant::getNullValue(pointer)});
}

class Marker {
public:
  Marker(Function &function, FunctionCallee mark, std::uint32_t side) : function_(function), mark_(mark), side_(side) {}

  void run() {
    SmallVector<Instruction *> original(make_pointer_range(instructions(function_)));
    for (Instruction *instruction : original) markAccess(*instruction);
    if (side_ == byHost) markScopes(original);
  }

private:
  void add(Instruction &before, Value *address, Value *bytes, std::uint32_t kind) {
    if (address->getType()->getPointerAddressSpace() != 0 || private_.holds(address, side_)) return;
    IRBuilder<> builder(&before);
    builder
        .CreateCall(mark_,
                    {address, builder.CreateZExtOrTrunc(bytes, builder.getInt64Ty()), builder.getInt32(kind | side_)})
        ->addFnAttr(Attribute::get(before.getContext(), "call-inline-cost", "0"));
  }
  Value *sizeOf(TypeSize size) const {
    return ConstantInt::get(Type::getInt64Ty(function_.getContext()), size.getKnownMinValue());
  }
  Value *sizeOf(const Value *value) const {
    return sizeOf(function_.getDataLayout().getTypeStoreSize(value->getType()));
  }

  void markAccess(Instruction &instruction) {
    if (auto *load = dyn_cast<LoadInst>(&instruction); load && !startsBitFieldStore(*load))
      add(instruction, load->getPointerOperand(), sizeOf(load), 0);
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      add(instruction, store->getPointerOperand(), sizeOf(store->getValueOperand()), isStore);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      for (const std::uint32_t kind : {std::uint32_t{0}, isStore})
        add(instruction, instruction.getOperand(0), sizeOf(instruction.getOperand(1)), kind);
    if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
      add(instruction, copy->getRawSource(), copy->getLength(), 0);
    if (auto *write = dyn_cast<MemIntrinsic>(&instruction))
      add(instruction, write->getRawDest(), write->getLength(), isStore);
  }

  void markScopes(ArrayRef<Instruction *> original) {
    SmallVector<Instruction *> returns;
    for (Instruction *each : original)
      if (isa<ReturnInst>(each) && !each->getParent()->getTerminatingMustTailCall()) returns.push_back(each);

    bool growsStack = false;
    for (Instruction *each : original) {
      auto *variable = dyn_cast<AllocaInst>(each);
      if (!variable || private_.holds(variable, side_)) continue;
      growsStack |= !variable->isStaticAlloca();
      if (!variable->isStaticAlloca()) continue;
      SmallVector<Instruction *> ends;
      for (User *user : variable->users())
        if (auto *end = dyn_cast<IntrinsicInst>(user); end && end->getIntrinsicID() == Intrinsic::lifetime_end)
          ends.push_back(end);
      for (Instruction *end : ends.empty() ? returns : ends)
        add(*end, variable, sizeOf(*variable->getAllocationSize(function_.getDataLayout())), endsScope);
    }
    if (!growsStack) return;

    IRBuilder<> builder(&*function_.getEntryBlock().getFirstInsertionPt());
    Value *bottom = builder.CreateStackSave(), *null = Constant::getNullValue(builder.getPtrTy());
    for (Instruction *each : original) {
      const auto *restore = dyn_cast<IntrinsicInst>(each);
      const bool restores = restore && restore->getIntrinsicID() == Intrinsic::stackrestore;
      if (!restores && !is_contained(returns, each)) continue;
      builder.SetInsertPoint(each);
      callScopeEnd(builder, null, restores ? restore->getArgOperand(0) : bottom);
    }
  }

  Function &function_;
  FunctionCallee mark_;
  std::uint32_t side_;
  PrivateMemory private_;
};

// Leaves the builder in a block that runs only if the states of the bytes ask for the checker.
void emitAlertTest(IRBuilder<> &builder, const Mark &mark, unsigned bytes) {
  BasicBlock *head = mark.call->getParent(), *rest = head->splitBasicBlock(mark.call);
  BasicBlock *look = BasicBlock::Create(builder.getContext(), "", head->getParent(), rest);
  BasicBlock *alert = BasicBlock::Create(builder.getContext(), "", head->getParent());
  MDNode *unlikely = MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  const Test test = testFor(mark.kind);

  head->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(head);
  Type *pointer = builder.getPtrTy();
  Value *bits = builder.CreatePtrToInt(mark.address, builder.getInt64Ty());
  Value *chunks = head->getModule()->getOrInsertGlobal("__ferry_shadow", pointer);
  Value *chunk = builder.CreateLoad(pointer, builder.CreateGEP(pointer, chunks, builder.CreateLShr(bits, chunkBits)));
  builder.CreateCondBr(builder.CreateIsNull(chunk), test.quiet == 0 ? rest : alert, look, unlikely);

  builder.SetInsertPoint(look);
  const auto each = [&](std::uint8_t state) { return builder.getInt(APInt::getSplat(8 * bytes, APInt(8, state))); };
  Value *place = builder.CreatePtrAdd(chunk, builder.CreateAnd(bits, chunkBytes - 1));
  Value *states = builder.CreateAlignedLoad(builder.getIntNTy(8 * bytes), place, Align(1));
  builder.CreateCondBr(builder.CreateICmpNE(builder.CreateAnd(states, each(test.mask)), each(test.quiet)), alert, rest,
                       unlikely);

  builder.SetInsertPoint(alert);
  builder.SetInsertPoint(builder.CreateBr(rest));
}

void lower(const Mark &mark) {
  IRBuilder<> builder(mark.call);
  if (mark.kind & endsScope) return callScopeEnd(builder, mark.address, builder.CreatePtrAdd(mark.address, mark.bytes));
  const auto *bytes = dyn_cast<ConstantInt>(mark.bytes);
  if (bytes && bytes->getZExtValue() - 1 < mostInlineBytes) emitAlertTest(builder, mark, bytes->getZExtValue());
  Type *pointer = builder.getPtrTy();
  builder.CreateCall(declareHook(*mark.call->getModule(), "__ferry_check_access",
                                 {pointer, builder.getInt64Ty(), builder.getInt32Ty(), pointer}),
                     {mark.address, mark.bytes, builder.getInt32(mark.kind), Constant::getNullValue(pointer)});
}

} // namespace

std::optional<Mark> Mark::at(Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != markName) return std::nullopt;
  return Mark{call, call->getArgOperand(0), call->getArgOperand(1),
              static_cast<std::uint32_t>(cast<ConstantInt>(call->getArgOperand(2))->getZExtValue())};
}

void placeMarks(Module &module) {
  // Flang optimises the host's code twice.
  if (module.getModuleFlag(doneFlag) || !module.getTargetTriple().isX86()) return;
  module.addModuleFlag(Module::Max, doneFlag, 1);

  IRBuilder<> types(module.getContext());
  FunctionCallee mark = declareHook(module, markName, {types.getPtrTy(), types.getInt64Ty(), types.getInt32Ty()});
  auto &declaration = *cast<Function>(mark.getCallee());
  declaration.setOnlyAccessesInaccessibleMemory();
  declaration.setWillReturn();
  declaration.setNoSync();
  declaration.setDoesNotFreeMemory();
  declaration.addParamAttr(0, Attribute::ReadNone);
  declaration.addParamAttr(0, Attribute::getWithCaptureInfo(module.getContext(), CaptureComponents::Address));

  const std::uint32_t side = module.getModuleFlag("openmp-device") ? byKernel : byHost;
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked)) Marker(function, mark, side).run();
  if (side == byKernel) return;
  appendToGlobalCtors(module, cast<Function>(declareHook(module, "__ferry_check_instrumented", {}).getCallee()), 0);
}

bool dropPrivateMarks(Function &function) {
  PrivateMemory memory;
  bool changed = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (const auto mark = Mark::at(instruction); mark && memory.holds(mark->address, mark->kind)) {
      instruction.eraseFromParent();
      changed = true;
    }
  return changed;
}

void lowerMarks(Module &module) {
  Function *declaration = module.getFunction(markName);
  if (!declaration) return;
  for (User *user : make_early_inc_range(declaration->users())) {
    const Mark mark = *Mark::at(*cast<Instruction>(user));
    // It was inferred from the marks, and the checker does read the program's memory.
    mark.call->getFunction()->setMemoryEffects(MemoryEffects::unknown());
    lower(mark);
    mark.call->eraseFromParent();
  }
  declaration->eraseFromParent();
}

} // namespace ferry::instrument
