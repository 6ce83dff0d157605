// The LLVM pass plugin that every unit of the application is compiled with.
//
// The passes live in headers so that LLVM's own headers, which take most of the time, are compiled once.
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include "globals.h"
#include "index.h"
#include "stack.h"

namespace a3d {

template <void (&Transform)(Module &)> struct RequiredPass : PassInfoMixin<RequiredPass<Transform>> {
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    Transform(module);
    return PreservedAnalyses::none();
  }
};

void addPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(RequiredPass<writeIndex>()); });
  // Last, so that objects which the optimiser keeps in registers cost nothing.
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(RequiredPass<registerStackObjects>());
    passes.addPass(RequiredPass<registerGlobals>());
  });
}

} // namespace a3d

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "a3d", "1", a3d::addPasses};
}
