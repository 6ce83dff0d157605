source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 40
kernels: [weigh]
settings: {target: kv260, dse.points: 1, dse.candidates: 1, dse.rounds: 1, dse.max_cores: 2}
