source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 1
kernels: [sort_by_key]
