# Native tools and the interpreter. Python libraries are in requirements.txt.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - clang=22.1.0
  - clangxx=22.1.0
  - python-clang=22.1.0
  - compiler-rt=22.1.0
  - llvm-tools=22.1.0
  - llvmdev=22.1.0
  - yosys=0.69
  - verilator=5.052
  - gxx=14
  - cmake=4
  - ninja=1
  - make=4
  - git=2
