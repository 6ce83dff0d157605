source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 1
kernels: [rank_by_key]
