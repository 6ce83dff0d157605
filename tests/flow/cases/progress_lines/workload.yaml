source: .
build: $CXX $CXXFLAGS -o app main.cpp $LDFLAGS
run: ./app 1
kernels: [relax]
