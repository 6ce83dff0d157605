source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 100
