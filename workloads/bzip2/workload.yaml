# The bzip2 compressor, on two of its own sample files in blocks of 100 kB.
source: {debian: bzip2}
build: >-
  $CC $CFLAGS blocksort.c huffman.c crctable.c randtable.c compress.c decompress.c bzlib.c bzip2.c -o bzip2 $LDFLAGS
run: cat sample1.ref manual.html | ./bzip2 -1 -c | cksum
