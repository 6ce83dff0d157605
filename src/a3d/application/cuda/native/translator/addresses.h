// Dependence analysis between the lanes of a warp: whether one may touch the shared memory that another does.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PatternMatch.h"

#include "inlining.h"
#include "uniformity.h"

namespace a3d {

// An address in bytes, as an affine function: offset + stride * threadIdx.x + the other values times their factors.
struct Address {
  int64_t offset = 0, stride = 0;
  DenseMap<Value *, int64_t> factors;

  void add(Value *value, int64_t factor, const DataLayout &layout) {
    using namespace PatternMatch;
    Value *left, *right;
    ConstantInt *number;
    SmallMapVector<Value *, APInt, 4> indices;
    APInt constant(64, 0);
    auto *element = dyn_cast<GEPOperator>(value);
    if (indexOf(value) == THREAD) {
      stride += factor;
    } else if (match(value, m_ConstantInt(number))) {
      offset += factor * number->getSExtValue();
    } else if (match(value, m_ZExtOrSExt(m_Value(left)))) {
      add(left, factor, layout);
    } else if (match(value, m_Add(m_Value(left), m_Value(right)))) {
      add(left, factor, layout);
      add(right, factor, layout);
    } else if (match(value, m_Sub(m_Value(left), m_Value(right)))) {
      add(left, factor, layout);
      add(right, -factor, layout);
    } else if (match(value, m_c_Mul(m_Value(left), m_ConstantInt(number)))) {
      add(left, factor * number->getSExtValue(), layout);
    } else if (element && element->collectOffset(layout, 64, indices, constant)) {
      add(element->getPointerOperand(), factor, layout);
      offset += factor * constant.getSExtValue();
      for (auto &[index, size] : indices)
        add(index, factor * size.getSExtValue(), layout);
    } else {
      factors[value] += factor;
    }
  }
};

struct Access {
  Instruction *at;
  bool writes;
  int64_t size;
  Address address;
  SmallVector<const Value *> objects; // The shared variables that it may go to. Null stands for any.
};

class SharedAccesses {
public:
  explicit SharedAccesses(Function &kernel) : loops(DominatorTree(kernel)), uniformity(kernel, loops) {
    auto letsEscape = [&](Instruction *at) {
      return isa<StoreInst, PtrToIntInst>(at) && at->getOperand(0)->getType()->isPointerTy() && mayBeShared(at->getOperand(0));
    };
    escapes = !select(kernel, letsEscape).empty();
  }

  bool mayBeShared(Value *pointer) const { return !objectsOf(pointer).empty(); }

  // What an instruction reads and writes of shared memory.
  SmallVector<Access, 2> of(Instruction *at) const {
    SmallVector<Access, 2> found;
    auto note = [&](Value *pointer, bool writes, int64_t size) {
      if (!mayBeShared(pointer))
        return;
      found.push_back({at, writes, size, Address(), objectsOf(pointer)});
      found.back().address.add(pointer, 1, at->getDataLayout());
    };
    if (isa<LoadInst, StoreInst>(at)) {
      note(getLoadStorePointerOperand(at), isa<StoreInst>(at), at->getDataLayout().getTypeStoreSize(getLoadStoreType(at)));
    } else if (auto *bulk = dyn_cast<MemIntrinsic>(at)) {
      auto *length = dyn_cast<ConstantInt>(bulk->getLength());
      int64_t size = length ? length->getSExtValue() : INT32_MAX;
      if (auto *copy = dyn_cast<MemTransferInst>(bulk))
        note(copy->getRawSource(), false, size);
      note(bulk->getRawDest(), true, size);
    }
    return found;
  }

  // Whether it can matter that all lanes make the first access before any makes the second.
  bool mayDepend(const Access &first, const Access &second) const {
    if ((!first.writes && !second.writes) || !shareObject(first, second))
      return false;
    return !keepToTheirLanes(first, second) && !isTreeReduction(first, second);
  }

private:
  SmallVector<const Value *> objectsOf(Value *pointer) const {
    SmallVector<const Value *> all, shared;
    getUnderlyingObjects(pointer, all, nullptr, 0);
    for (const Value *object : all) {
      auto *global = dyn_cast<GlobalVariable>(object);
      if (global && isShared(*global))
        shared.push_back(global);
      else if (escapes && !isa<Argument, AllocaInst, Constant>(object))
        shared.push_back(nullptr);
    }
    return shared;
  }

  static bool shareObject(const Access &first, const Access &second) {
    // All `extern __shared__` arrays start at one address.
    auto isDynamic = [](const Value *object) { return cast<GlobalVariable>(object)->isDeclaration(); };
    for (const Value *one : first.objects)
      for (const Value *other : second.objects)
        if (!one || !other || one == other || (isDynamic(one) && isDynamic(other)))
          return true;
    return false;
  }

  // Whether a value is the same at both accesses, and in all lanes of a row of the block.
  bool isInvariant(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    bool isInLoop = instruction && loops.getLoopFor(instruction->getParent());
    return indexOf(value) < RANK || (uniformity.isUniform(value) && !isInLoop);
  }

  // As `s[t].x` and `s[t].y` do, or `s[k][t]` and `s[0][t + 32]`.
  bool keepToTheirLanes(const Access &first, const Access &second) const {
    const Address &one = first.address, &other = second.address;
    if (!one.stride || one.stride != other.stride)
      return false;
    // A multiple of this leads from a lane's element to another of the same lane.
    int64_t period = WARP * std::abs(one.stride);
    for (const Address *address : {&one, &other})
      for (auto [value, factor] : address->factors)
        if (factor % period && !(isInvariant(value) && one.factors.lookup(value) == other.factors.lookup(value)))
          return false;
    for (unsigned lanes = 1; lanes < WARP; lanes++) {
      int64_t gap = ((other.offset - one.offset + lanes * one.stride) % period + period) % period;
      if (gap < first.size || period - gap < second.size)
        return false;
    }
    return true;
  }

  // `if (t < k) s[t] += s[t + k];` reads only what no thread writes. It is common enough to be worth its own rule.
  bool isTreeReduction(const Access &load, const Access &store) const {
    BasicBlock *block = store.at->getParent(), *fork = block->getSinglePredecessor();
    if (load.writes || load.at->getParent() != block || !load.at->comesBefore(store.at) || !fork)
      return false;
    auto *branch = dyn_cast<BranchInst>(fork->getTerminator());
    auto *test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test || branch->getSuccessor(0) != block || !ICmpInst::isLT(test->getPredicate()))
      return false;
    Value *limit = test->getOperand(1);
    if (indexOf(test->getOperand(0)) != THREAD || !uniformity.isUniform(limit))
      return false;
    Address beyond = store.address;
    beyond.add(limit, store.address.stride, block->getDataLayout());
    bool isSameBase = all_of(make_first_range(store.address.factors), [&](Value *value) { return isInvariant(value); });
    return isSameBase && std::max(load.size, store.size) <= beyond.stride && load.address.stride == beyond.stride &&
           load.address.offset == beyond.offset && load.address.factors == beyond.factors;
  }

  LoopInfo loops;
  Uniformity uniformity;
  bool escapes = false; // Whether a pointer that was read from memory may lead to shared memory.
};

} // namespace a3d
