source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 24
kernels: [scramble]
settings: {dse.points: 4, dse.candidates: 2, dse.rounds: 1}
