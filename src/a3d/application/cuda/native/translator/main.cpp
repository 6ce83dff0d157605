// translator OUTPUT DEVICE [HOST]: makes one module for the CPU from clang's two modules for a CUDA file.
//
// Without HOST the result is a module for the driver API, which exports a table of its kernels and variables.
// The parts live in headers so that LLVM's own headers, which take most of the time, are compiled once.
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include "kernel.h"
#include "ranges.h"

namespace a3d {

constexpr const char *KERNEL_SECTION = "a3d.kernel"; // Where our __global__ puts a function.

using Exports = std::map<std::string, GlobalObject *>; // Kernels' entries and variables, by their names in device code.

std::unique_ptr<Module> read(const char *path, LLVMContext &context) {
  SMDiagnostic problem;
  if (auto module = parseIRFile(path, problem, context))
    return module;
  throw std::runtime_error((Twine(path) + ": " + problem.getMessage()).str());
}

// A profile must charge a device function to its kernel, even if the host has a function of the same name.
void hideFromProfile(Function &function) {
  if (DISubprogram *origin = function.getSubprogram())
    origin->replaceLinkageName(MDString::get(function.getContext(), ("a3d.device." + function.getName()).str()));
}

// Afterwards everything that the module defines is private to it.
Exports translate(Module &device) {
  Exports exports;
  removeFromUsedLists(device, [](Constant *) { return true; });
  exposeThreadGlobals(device);
  SmallVector<Function *> defined, kernels;
  for (GlobalObject &global : device.global_objects()) {
    if (global.isDeclaration() || global.getName().starts_with("llvm."))
      continue;
    global.setComdat(nullptr);
    global.setVisibility(GlobalValue::DefaultVisibility);
    global.setLinkage(GlobalValue::InternalLinkage);
    if (auto *variable = dyn_cast<GlobalVariable>(&global); variable && variable->isExternallyInitialized()) {
      variable->setExternallyInitialized(false);
      variable->setConstant(false);
      exports[variable->getName().str()] = variable;
    } else if (variable && variable->isConstant() && !variable->hasGlobalUnnamedAddr()) {
      exports[variable->getName().str()] = variable;
    } else if (auto *function = dyn_cast<Function>(&global)) {
      defined.push_back(function);
      if (function->getSection() == KERNEL_SECTION)
        kernels.push_back(function);
      else
        hideFromProfile(*function);
    }
  }
  for (Function *function : defined)
    defineOutOfRange(*function);
  Inliner inliner(device);
  for (Function *thread : kernels) {
    Kernel kernel(*thread, inliner);
    exports[kernel.name] = kernel.entry;
  }
  for (Function &function : make_early_inc_range(device)) {
    if (!function.isDeclaration())
      lowerHalves(function);
    else if (function.use_empty())
      function.eraseFromParent();
  }
  return exports;
}

// The layout of `Export` in runtime/driver.cpp.
void addTable(Module &device, const Exports &exports) {
  IRBuilder<> builder(device.getContext());
  auto *row = StructType::get(builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty());
  SmallVector<Constant *> rows;
  for (auto &[name, global] : exports) {
    uint64_t size = isa<Function>(global) ? 0 : device.getDataLayout().getTypeAllocSize(global->getValueType()).getFixedValue();
    rows.push_back(ConstantStruct::get(row, builder.CreateGlobalString(name, "", 0, &device), global, builder.getInt64(size)));
  }
  rows.push_back(Constant::getNullValue(row));
  auto *type = ArrayType::get(row, rows.size());
  new GlobalVariable(device, type, true, GlobalValue::ExternalLinkage, ConstantArray::get(type, rows), "a3d_cuda_exports");
}

// Removes the annotations that our __launch_bounds__ leaves on the host's stubs, and gives each stub's most threads.
std::map<Value *, uint64_t> takeLaunchBounds(Module &host) {
  std::map<Value *, uint64_t> bounds;
  GlobalVariable *list = host.getNamedGlobal("llvm.global.annotations");
  if (!list)
    return bounds;
  // Each row has the function, the text, the file, the line and the arguments.
  for (Value *element : list->getInitializer()->operands()) {
    auto *row = cast<Constant>(element);
    if (StringRef text; getConstantStringInfo(row->getOperand(1), text) && text == "a3d.bounds") {
      Constant *arguments = cast<GlobalVariable>(row->getOperand(4))->getInitializer();
      if (auto *most = dyn_cast<ConstantInt>(arguments->getAggregateElement(0u)))
        bounds[row->getOperand(0)] = most->getLimitedValue(MAX_THREADS);
    }
  }
  list->eraseFromParent();
  for (GlobalVariable &global : make_early_inc_range(host.globals())) {
    global.removeDeadConstantUsers();
    if (global.getSection() == "llvm.metadata" && global.hasPrivateLinkage() && global.use_empty())
      global.eraseFromParent();
  }
  return bounds;
}

// clang's host code registers each kernel and variable under its name in device code. A kernel's name is replaced by
// its entry, and the host's placeholder for a variable by the variable itself.
void join(Module &host, std::unique_ptr<Module> device, const Exports &exports) {
  for (Function &function : host)
    if (function.getSection() == KERNEL_SECTION)
      function.setSection("");
  SmallVector<std::pair<std::string, std::string>> renamed;
  SmallVector<std::pair<GlobalVariable *, std::string>> placeholders;
  std::map<Value *, uint64_t> bounds = takeLaunchBounds(host);
  if (Function *registration = host.getFunction("__cuda_register_globals")) {
    for (Instruction *site : select(*registration, [](auto *at) { return isa<CallInst>(at); })) {
      StringRef name;
      getConstantStringInfo(site->getOperand(2), name);
      auto found = exports.find(name.str());
      if (found == exports.end())
        throw std::runtime_error("`" + demangle(name) + "` exists only where __CUDA_ARCH__ is not defined");
      GlobalObject *global = found->second;
      std::string link = "a3d.link." + std::to_string(renamed.size());
      renamed.emplace_back(link, global->getName().str());
      global->setName(link);
      global->setLinkage(GlobalValue::ExternalLinkage);
      if (auto bound = bounds.find(site->getOperand(1)); bound != bounds.end())
        site->setOperand(4, ConstantInt::get(site->getOperand(4)->getType(), bound->second));
      if (auto *entry = dyn_cast<Function>(global))
        site->setOperand(2, host.getOrInsertFunction(link, entry->getFunctionType()).getCallee());
      else
        placeholders.emplace_back(cast<GlobalVariable>(site->getOperand(1)), link);
    }
  }
  for (auto &[placeholder, link] : placeholders) {
    placeholder->replaceAllUsesWith(host.getOrInsertGlobal(link, placeholder->getValueType()));
    placeholder->eraseFromParent();
  }
  if (Linker::linkModules(host, std::move(device)))
    throw std::runtime_error("cannot link the host's and the device's code");
  for (auto &[link, name] : renamed) {
    GlobalValue *global = host.getNamedValue(link);
    global->setLinkage(GlobalValue::InternalLinkage);
    global->setName(name);
  }
}

} // namespace a3d

int main(int count, char **words) try {
  using namespace a3d;
  if (count != 3 && count != 4)
    throw std::runtime_error("usage: translator OUTPUT DEVICE [HOST]");
  LLVMContext context;
  std::unique_ptr<Module> result = read(words[2], context);
  Exports exports = translate(*result);
  if (count == 3) {
    addTable(*result, exports);
    runPasses(*result, "globaldce");
  } else {
    // Linking takes only the private definitions that the exports lead to.
    std::unique_ptr<Module> device = std::exchange(result, read(words[3], context));
    join(*result, std::move(device), exports);
  }
  if (verifyModule(*result, &errs()))
    throw std::runtime_error("the translation is not valid IR; this is a fault in a3d");
  std::error_code error;
  raw_fd_ostream out(words[1], error);
  if (error)
    throw std::runtime_error(std::string("cannot write ") + words[1] + ": " + error.message());
  result->print(out, nullptr);
  return 0;
} catch (const std::runtime_error &error) {
  llvm::errs() << "a3d: " << error.what() << "\n";
  return 1;
}
