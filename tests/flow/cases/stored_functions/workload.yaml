source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS -lm
run: ./app 1
kernels: [heavy]
