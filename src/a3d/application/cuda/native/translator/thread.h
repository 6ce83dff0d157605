// Brings a flattened kernel, still the code of one thread, to the form that is cut into regions.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

#include "inlining.h"
#include "lockstep.h"
#include "waiting.h"

namespace a3d {

// threadIdx and its like become local variables, filled by `a3d_cuda_index`.
inline void localiseIndices(Function &kernel) {
  // Inlining has folded the address of a member such as threadIdx.y into a constant again.
  exposeThreadGlobals(*kernel.getParent());
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (GlobalVariable &global : kernel.getParent()->globals()) {
    if (unsigned first = builtInIndex(global); first != INDICES) {
      Value *copy = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
      for (unsigned axis = 0; axis < 3; axis++)
        builder.CreateStore(askIndex(builder, first + axis), builder.CreateConstGEP1_32(builder.getInt32Ty(), copy, axis));
      for (Instruction &instruction : instructions(kernel))
        instruction.replaceUsesOfWith(&global, copy);
    }
  }
}

inline bool isOnlyRead(const Value &pointer) {
  return all_of(pointer.users(), [&](const User *user) {
    if (auto *copy = dyn_cast<MemTransferInst>(user))
      return copy->getRawDest() != &pointer;
    return isa<LoadInst>(user) || (isa<GetElementPtrInst>(user) && isOnlyRead(*user));
  });
}

// Each thread gets its own copy of a struct parameter that it may change.
inline void copyChangedParameters(Function &kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (Argument &argument : kernel.args()) {
    if (argument.hasByValAttr() && !isOnlyRead(argument)) {
      Type *type = argument.getParamByValType();
      AllocaInst *copy = builder.CreateAlloca(type);
      copy->setAlignment(std::max(copy->getAlign(), Align(16)));
      argument.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, Align(1), &argument, Align(1), kernel.getDataLayout().getTypeAllocSize(type));
    }
  }
}

// Whether a loop reads like `for (k = 0; k < 6; k++) local[k]...`.
inline bool walksShortLocalArray(const Loop &loop) {
  constexpr uint64_t SHORT = 8;
  auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  auto *test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  PHINode *counter = loop.getCanonicalInductionVariable();
  auto *bound = test && counter && test->getOperand(0) == counter ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
  if (!bound || bound->getValue().ugt(SHORT) || !loop.isInnermost())
    return false;
  return any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](Instruction &instruction) {
      return isa<GetElementPtrInst>(instruction) && !loop.hasLoopInvariantOperands(&instruction) &&
             isa<AllocaInst>(getUnderlyingObject(&instruction));
    });
  });
}

inline MDNode *loopProperties(LLVMContext &context, StringRef property) {
  MDNode *node = MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, property))});
  node->replaceOperandWith(0, node);
  return node;
}

// A short array that lives across a barrier is better off as scalars than as a row of one memory for all threads.
inline void unrollOverShortArrays(Function &kernel) {
  for (int depth = 0; depth < 2; depth++) {
    runPasses(kernel, "loop-simplify");
    DominatorTree dominators(kernel);
    LoopInfo loops(dominators);
    SmallVector<std::pair<WeakVH, MDNode *>> others;
    for (Loop *loop : loops.getLoopsInPreorder()) {
      bool wanted = walksShortLocalArray(*loop);
      if (BasicBlock *latch = loop->getLoopLatch(); latch && !wanted)
        others.emplace_back(latch->getTerminator(), loop->getLoopID());
      loop->setLoopID(loopProperties(kernel.getContext(), wanted ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable"));
    }
    runPasses(kernel, "loop(loop-unroll-full)");
    for (auto &[branch, properties] : others)
      if (branch)
        cast<Instruction>(branch)->setMetadata(LLVMContext::MD_loop, properties);
    tidy(kernel);
  }
}

inline bool computeTheSame(const Value *one, const Value *other, int depth = 16) {
  auto *first = dyn_cast<Instruction>(one), *second = dyn_cast<Instruction>(other);
  if (one == other || !first || !second || !depth)
    return one == other;
  bool pure = isa<BinaryOperator, CastInst, CmpInst, SelectInst>(first) || indexOf(first) != INDICES;
  return pure && first->isSameOperationAs(second) && all_of(zip(first->operands(), second->operands()), [&](auto pair) {
           return computeTheSame(std::get<0>(pair), std::get<1>(pair), depth - 1);
         });
}

// A double that is shuffled as its two halves is shuffled whole, so that its number format stays free.
inline void rejoinShuffledDoubles(Function &kernel) {
  for (Instruction *join : select(kernel, [](auto *at) { return primitive(at) == "join"; })) {
    auto *high = dyn_cast<CallInst>(join->getOperand(0)), *low = dyn_cast<CallInst>(join->getOperand(1));
    auto whole = [](CallInst *exchange, StringRef half) -> Value * {
      bool fits = exchange && isExchange(exchange) && exchange->hasOneUse() && primitive(exchange->getOperand(1)) == half;
      return fits ? cast<CallInst>(exchange->getOperand(1))->getOperand(0) : nullptr;
    };
    Value *sent = whole(high, "high");
    if (!sent || sent != whole(low, "low") || high->getParent() != low->getParent() ||
        !computeTheSame(high->getOperand(0), low->getOperand(0)) || !computeTheSame(high->getOperand(2), low->getOperand(2)))
      continue;
    IRBuilder<> builder(high);
    CallInst *received = call(builder, "exchange_double", sent->getType(), {high->getOperand(0), sent, high->getOperand(2)});
    received->setConvergent();
    join->replaceAllUsesWith(received);
    for (Instruction *gone : std::initializer_list<Instruction *>{join, high, low})
      gone->eraseFromParent();
  }
}

// What is left of the primitives for the halves of a double becomes arithmetic on its bits.
inline void lowerHalves(Function &function) {
  for (Instruction *site : select(function, [](auto *at) { return is_contained({"high", "low", "join"}, primitive(at)); })) {
    IRBuilder<> builder(site);
    Type *wide = builder.getInt64Ty();
    Value *result;
    if (primitive(site) == "join") {
      Value *high = builder.CreateShl(builder.CreateZExt(site->getOperand(0), wide), 32);
      result = builder.CreateBitCast(builder.CreateOr(high, builder.CreateZExt(site->getOperand(1), wide)), site->getType());
    } else {
      Value *bits = builder.CreateBitCast(site->getOperand(0), wide);
      result = builder.CreateTrunc(primitive(site) == "high" ? builder.CreateLShr(bits, 32) : bits, site->getType());
    }
    site->replaceAllUsesWith(result);
    site->eraseFromParent();
  }
}

inline void simplifyThread(Function &kernel) {
  localiseIndices(kernel);
  tidy(kernel);
  copyChangedParameters(kernel);
  tidy(kernel);
  guardPollingLoops(kernel);
  stepAroundVolatileStores(kernel);
  stepBetweenDependentAccesses(kernel);
  if (!select(kernel, isBarrier).empty())
    unrollOverShortArrays(kernel);
  rejoinShuffledDoubles(kernel);
  lowerHalves(kernel);
  runPasses(kernel, "adce,simplifycfg<no-speculate-blocks>,loop-simplify");
}

} // namespace a3d
