// Pads each stack object whose address can reach other code, and tells the runtime when it lives.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include "padding.h"

namespace a3d {
using namespace llvm;

// Unlike LLVM's capture tracking, this counts every call: the callee may be the one that asks for the extent.
inline bool escapes(const Value &pointer) {
  return any_of(pointer.users(), [&](const User *user) {
    if (isa<GetElementPtrInst>(user))
      return escapes(*user);
    if (auto *store = dyn_cast<StoreInst>(user))
      return store->getValueOperand() == &pointer;
    return !isa<LoadInst, ICmpInst, MemIntrinsic, LifetimeIntrinsic>(user);
  });
}

class Frame {
public:
  explicit Frame(Function &function)
      : function(function), layout(function.getDataLayout()), builder(function.getContext()) {}

  void instrument() {
    copyEscapingArguments();
    SmallVector<Instruction *> original(make_pointer_range(instructions(function)));
    SmallVector<AllocaInst *> objects;
    for (Instruction *instruction : original)
      if (auto *object = dyn_cast<AllocaInst>(instruction))
        if (!object->getAllocatedType()->isScalableTy() && escapes(*object))
          objects.push_back(object);
    Value *depth = nullptr;
    if (!objects.empty()) {
      builder.SetInsertPoint(function.getEntryBlock().begin());
      depth = call("a3d_stack_enter", builder.getInt64Ty(), {});
    }
    for (Instruction *instruction : original)
      releaseAt(*instruction, depth);
    for (AllocaInst *object : objects)
      add(*object);
  }

private:
  Value *call(StringRef name, Type *result, ArrayRef<Value *> arguments) {
    SmallVector<Type *> types;
    for (Value *argument : arguments)
      types.push_back(argument->getType());
    FunctionCallee callee = function.getParent()->getOrInsertFunction(name, FunctionType::get(result, types, false));
    CallInst *made = builder.CreateCall(callee, arguments);
    made->setDoesNotThrow();
    return made;
  }

  // A struct passed by value lies unpadded among the caller's arguments, so it moves to an object of its own.
  void copyEscapingArguments() {
    for (Argument &argument : function.args()) {
      if (!argument.hasByValAttr() || !escapes(argument))
        continue;
      builder.SetInsertPoint(function.getEntryBlock().begin());
      Type *type = argument.getParamByValType();
      Align alignment = argument.getParamAlign().valueOrOne();
      AllocaInst *copy = builder.CreateAlloca(type);
      copy->setAlignment(std::max(alignment, copy->getAlign()));
      argument.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, alignment, &argument, alignment, layout.getTypeAllocSize(type));
      // A tail call may reuse the frame, and the copy is now part of it.
      for (Instruction &instruction : instructions(function))
        if (auto *site = dyn_cast<CallInst>(&instruction); site && site->isTailCall() && !site->isMustTailCall())
          site->setTailCall(false);
    }
  }

  // Objects die at a return, at the end of a variable-length array's scope, and when a throw or longjmp skips frames.
  void releaseAt(Instruction &instruction, Value *depth) {
    auto *site = dyn_cast<CallInst>(&instruction);
    auto *pad = dyn_cast<LandingPadInst>(&instruction);
    if (depth && isa<ReturnInst, ResumeInst>(instruction)) {
      Instruction *last = instruction.getParent()->getTerminatingMustTailCall();
      builder.SetInsertPoint(last ? last : &instruction);
      call("a3d_stack_leave", builder.getVoidTy(), depth);
    } else if ((pad && pad->getNumClauses()) || (site && site->canReturnTwice()) ||
               (depth && site && site->getIntrinsicID() == Intrinsic::stackrestore)) {
      builder.SetInsertPoint(instruction.getNextNode());
      call("a3d_stack_unwind", builder.getVoidTy(), builder.CreateStackSave());
    }
  }

  void add(AllocaInst &object) {
    // Without lifetime markers, no two objects of a frame share an address.
    for (User *user : make_early_inc_range(object.users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
    builder.SetInsertPoint(&object);
    Value *count = builder.CreateZExtOrTrunc(object.getArraySize(), builder.getInt64Ty());
    Value *size = builder.CreateMul(count, builder.getInt64(layout.getTypeAllocSize(object.getAllocatedType())));
    AllocaInst *padded = builder.CreateAlloca(builder.getInt8Ty(), builder.CreateAdd(size, builder.getInt64(PADDING)));
    padded->setAlignment(object.getAlign());
    call("a3d_stack_add", builder.getVoidTy(), {padded, size});
    object.replaceAllUsesWith(padded);
    object.eraseFromParent();
  }

  Function &function;
  const DataLayout &layout;
  IRBuilder<> builder;
};

inline void registerStackObjects(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked))
      Frame(function).instrument();
}

} // namespace a3d
