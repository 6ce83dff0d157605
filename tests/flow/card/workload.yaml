source: .
build: $CC $CFLAGS -o app main.c $LDFLAGS
run: ./app 1 40
production: ./app 1 9000
kernels: [blend, tally]
tolerance: 1.0e-4
settings: {target: u250, dse.points: 4, dse.candidates: 2, dse.rounds: 1, dse.max_cores: 4}
