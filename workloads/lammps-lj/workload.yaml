# The Lennard-Jones melt from LAMMPS's own benchmarks, scaled from 32,000 atoms down to 2,048.
source: {debian: lammps}
build: >-
  cmake -S cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DBUILD_MPI=OFF -DBUILD_OMP=OFF -DFFT=KISS
  -DWITH_JPEG=OFF -DWITH_PNG=OFF -DWITH_GZIP=OFF -DWITH_FFMPEG=OFF
  && cmake --build build
run: build/lmp -in bench/in.lj -var x 0.4 -var y 0.4 -var z 0.4 -log none
# The benchmark as it stands. It counts with a target, such as `--set target=u250`.
production: build/lmp -in bench/in.lj -log none
# The shear terms of the virial are sums of millions that cancel to nearly nothing, most of all near the starting lattice.
# Without the absolute bound, a step in which one of them is tiny falls back.
tolerance: {relative: 1.0e-4, absolute: 1.0e-3}
