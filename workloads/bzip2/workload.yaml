# The bzip2 compressor, on two of its own sample files in blocks of 100 kB.
source: {debian: bzip2}
build: make bzip2 CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="$LDFLAGS"
run: cat sample1.ref manual.html | ./bzip2 -1 -c | cksum
