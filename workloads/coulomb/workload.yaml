# The electrostatic potential above a droplet of water. With no tolerance, the card gives the program's own bits.
source: .
build: $CC $CFLAGS -o coulomb coulomb.c $LDFLAGS -lm
run: ./coulomb 27 16
production: ./coulomb 1000 160
settings:
  target: u250
  # A short front keeps this first run short.
  dse: {points: 8, candidates: 2, min_designs: 2}
