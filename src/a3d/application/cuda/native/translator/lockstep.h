// Warp-synchronous code passes data between lanes with no barrier, since they ran in lock-step on the GPUs that it was
// written for. Here one thread runs at a time, so it gets a step: a barrier for whichever threads come there.
//
//   s[t] += s[t + 16];         x = s[t] + s[t + 16];  step;  s[t] = x;  step;
//   s[t] += s[t + 8];     =>   x = s[t] + s[t + 8];   step;  s[t] = x;
//
// A step only chooses among the orders that CUDA allows, so a needless one costs time and changes no defined result.
#pragma once

#include "addresses.h"
#include "waiting.h"

namespace a3d {

inline void stepBefore(Instruction *next, const Instruction &access) {
  IRBuilder<> builder(next);
  builder.SetCurrentDebugLocation(access.getDebugLoc());
  call(builder, "step", builder.getVoidTy())->setConvergent();
}

// `volatile` announces such code, in global memory too. Afterwards no access is volatile.
inline void stepAroundVolatileStores(Function &kernel) {
  for (Instruction *access : select(kernel, [](auto *at) { return isa<LoadInst, StoreInst>(at) && at->isVolatile(); })) {
    if (auto *load = dyn_cast<LoadInst>(access)) {
      load->setVolatile(false);
      continue;
    }
    cast<StoreInst>(access)->setVolatile(false);
    if (!isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(access), 0))) {
      stepBefore(access, *access);
      stepBefore(access->getNextNode(), *access);
    }
  }
}

// A struct that is copied within shared memory goes through a local, so that there is room for a step.
inline void splitSharedCopies(Function &kernel, const SharedAccesses &accesses) {
  for (Instruction *site : select(kernel, [](auto *at) { return isa<MemTransferInst>(at); })) {
    auto *copy = cast<MemTransferInst>(site);
    auto *length = dyn_cast<ConstantInt>(copy->getLength());
    auto both = accesses.of(copy);
    if (!length || both.size() < 2 || !accesses.mayDepend(both[0], both[1]))
      continue;
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    Value *local = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), length->getZExtValue()));
    builder.SetInsertPoint(copy);
    builder.CreateMemCpy(local, Align(1), copy->getRawSource(), Align(1), length);
    copy->setSource(local);
    copy->setSourceAlignment(Align(1));
  }
}

// The accesses of other instructions that a thread may make after this one, before it comes to a barrier.
inline SmallVector<Access> accessesUpToBarriers(Instruction *start, const SharedAccesses &accesses) {
  SmallVector<Access> found;
  SetVector<Instruction *> pending;
  pending.insert(start->getNextNode());
  for (size_t next = 0; next < pending.size(); next++) {
    for (Instruction *at = pending[next]; at && at != start && !isBarrier(at); at = at->getNextNode()) {
      found.append(accesses.of(at));
      if (at->isTerminator())
        for (BasicBlock *successor : successors(at))
          pending.insert(&successor->front());
    }
  }
  return found;
}

// Without `volatile` such code works on a GPU as long as the compiler keeps nothing in a register.
inline void stepBetweenDependentAccesses(Function &kernel) {
  SharedAccesses accesses(kernel);
  splitSharedCopies(kernel, accesses);
  for (Instruction *at : select(kernel, [](auto *at) { return at->mayReadOrWriteMemory(); })) {
    // An atomic function is a load and a store, which no step may part.
    bool isAtomic = isInAtomicFunction(*at);
    for (const Access &first : accesses.of(at)) {
      if (isAtomic && !first.writes)
        continue;
      auto later = accessesUpToBarriers(at, accesses);
      erase_if(later, [&](const Access &second) {
        return (isAtomic && isInAtomicFunction(*second.at)) || !accesses.mayDepend(first, second);
      });
      if (later.empty())
        continue;
      // A step before the store serves all the loads that lead up to it.
      Instruction *store = later[0].at;
      bool canWait = !first.writes && store->getParent() == at->getParent() && at->comesBefore(store) && !isInAtomicFunction(*store);
      stepBefore(canWait ? store : at->getNextNode(), *at);
    }
  }
}

} // namespace a3d
