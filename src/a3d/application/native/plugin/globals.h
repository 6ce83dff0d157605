// Pads a unit's globals and gives the runtime a table of them while the unit is loaded.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include "padding.h"

namespace a3d {
using namespace llvm;

inline bool canRegister(const GlobalVariable &global) {
  // The linker may discard a local member of a comdat, and then the table could not refer to it.
  return !global.isDeclarationForLinker() && !global.getName().starts_with("llvm.") && !global.getAddressSpace() &&
         !(global.hasLocalLinkage() && global.hasComdat());
}

inline void pad(GlobalVariable &global) {
  if (global.hasSection()) // Programs walk such sections as arrays.
    return;
  Constant *padding = Constant::getNullValue(ArrayType::get(Type::getInt8Ty(global.getContext()), PADDING));
  global.setAlignment(global.getDataLayout().getPreferredAlign(&global));
  global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  global.replaceInitializer(ConstantStruct::getAnon({global.getInitializer(), padding}));
}

// Starts an internal function that returns nothing.
inline Function *beginFunction(Module &module, IRBuilder<> &builder, StringRef name, ArrayRef<Type *> parameters = {}) {
  auto *type = FunctionType::get(builder.getVoidTy(), parameters, false);
  Function *function = Function::createWithDefaultAttr(type, GlobalValue::InternalLinkage, 0, name, &module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

// A thread-local's address is no constant, so a function reports it: `list(visit, context)`.
inline Constant *threadLocalLister(Module &module, ArrayRef<std::pair<GlobalVariable *, Constant *>> threadLocals) {
  IRBuilder<> builder(module.getContext());
  PointerType *pointer = builder.getPtrTy();
  if (threadLocals.empty())
    return ConstantPointerNull::get(pointer);
  Function *list = beginFunction(module, builder, "a3d.thread_locals", {pointer, pointer});
  auto *visit = FunctionType::get(builder.getVoidTy(), {pointer, pointer, builder.getInt64Ty()}, false);
  for (auto [global, size] : threadLocals)
    builder.CreateCall(visit, list->getArg(0), {list->getArg(1), builder.CreateThreadLocalAddress(global), size});
  builder.CreateRetVoid();
  return list;
}

inline void registerGlobals(Module &module) {
  IRBuilder<> builder(module.getContext());
  PointerType *pointer = builder.getPtrTy();
  SmallVector<Constant *> objects;
  SmallVector<std::pair<GlobalVariable *, Constant *>> threadLocals;
  for (GlobalVariable &global : module.globals()) {
    if (!canRegister(global))
      continue;
    Constant *size = builder.getInt64(module.getDataLayout().getTypeAllocSize(global.getValueType()));
    pad(global);
    if (global.isThreadLocal())
      threadLocals.emplace_back(&global, size);
    else
      objects.push_back(ConstantStruct::getAnon({&global, size}));
  }

  auto define = [&](StringRef name, Constant *value, bool constant) {
    return new GlobalVariable(module, value->getType(), constant, GlobalValue::PrivateLinkage, value, name);
  };
  auto *tableType = ArrayType::get(StructType::get(pointer, builder.getInt64Ty()), objects.size());
  Constant *table = define("a3d.globals", ConstantArray::get(tableType, objects), true);
  // The layout of `Unit` in runtime/runtime.h.
  Constant *fields[] = {ConstantPointerNull::get(pointer), table, builder.getInt64(objects.size()),
                        threadLocalLister(module, threadLocals)};
  Constant *unit = define("a3d.unit", ConstantStruct::getAnon(fields), false);

  auto notifier = [&](StringRef name, StringRef callee) {
    Function *function = beginFunction(module, builder, name);
    builder.CreateCall(module.getOrInsertFunction(callee, builder.getVoidTy(), pointer), unit);
    builder.CreateRetVoid();
    return function;
  };
  constexpr int OUTERMOST = 1; // Before the application's constructors, and after its destructors.
  appendToGlobalCtors(module, notifier("a3d.load", "a3d_unit_load"), OUTERMOST);
  appendToGlobalDtors(module, notifier("a3d.unload", "a3d_unit_unload"), OUTERMOST);
}

} // namespace a3d
