# The GSM speech codec, encoding 40 seconds of a gliding tone with noise.
source: {debian: libgsm}
build: $CC $CFLAGS -DSASR -DNeedFunctionPrototypes=1 -Iinc src/*.c -o toast $LDFLAGS
run: >-
  perl -e 'srand 1; print pack "s*", map { 9000 * sin($_ * (0.2 + 0.1 * sin($_ / 3000))) + rand 900 } 1 .. 320000'
  | ./toast -l -c | cksum
