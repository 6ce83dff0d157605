source: .
build: $CC $CFLAGS -fopenmp -o app main.c $LDFLAGS
run: ./app 1
