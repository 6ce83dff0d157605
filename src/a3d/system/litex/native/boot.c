// The boot ROM. It sets up the SDRAM, takes a program from `litex_term --kernel` over the serial port, and starts it.
//
// No linker sees this file, so it has no variables, and its two strings lie among its code.
#include "soc.h"

enum { DFII_CONTROL_SEL = 1, DFII_CONTROL_CKE = 2, DFII_CONTROL_ODT = 4, DFII_CONTROL_RESET_N = 8 };
enum { DFII_COMMAND_CS = 1, DFII_COMMAND_WE = 2, DFII_COMMAND_CAS = 4, DFII_COMMAND_RAS = 8 };

// A frame is the payload's length, a CRC of the rest, a command and the payload. Numbers have their highest byte first.
enum { ABORT, LOAD, JUMP };
enum { ACCEPTED = 'K', DAMAGED = 'C', UNKNOWN = 'U', FAILED = 'E' };

#define SPELL(text) #text
#define SPELL_VALUE(macro) SPELL(macro)
// The stack is in the SDRAM, so what sets that up must be a leaf function, called from here.
__asm__("li sp, " SPELL_VALUE(RAM_END) "\n"
        "jal set_up_sdram\n"
        "lla a0, 1f\n"
        "lla a1, 2f\n"
        "j boot\n"
        "1: .asciz \"sL5DdSMmkekro\\n\"\n"
        "2: .asciz \"z6IHG7cYDID6o\\n\"\n"
        ".zero 2\n");  // Code starts at a multiple of four.

static inline uint32_t now(void) { return CSR_CYCLES_COUNT[1]; }

// The SDRAM counts time, and LiteDRAM's waits are for a loop of several cycles.
#define WAIT(count) \
  for (uint32_t start = now(); now() - start < 4 * (count);) continue
#define CONTROL(address, bank, bits, wait) \
  *CSR_SDRAM_DFII_CONTROL = bits;          \
  WAIT(wait)
#define COMMAND(address, bank, bits, wait) \
  *CSR_SDRAM_DFII_PI0_ADDRESS = address;   \
  *CSR_SDRAM_DFII_PI0_BADDRESS = bank;     \
  *CSR_SDRAM_DFII_PI0_COMMAND = bits;      \
  *CSR_SDRAM_DFII_PI0_COMMAND_ISSUE = 1;   \
  WAIT(wait)

__attribute__((used)) static void set_up_sdram(void) {
  SDRAM_STEPS(CONTROL, COMMAND)
  *CSR_SDRAM_DFII_CONTROL = DFII_CONTROL_SEL;  // The controller takes over.
}

// The next byte, or -1 after half a second of silence.
static int receive(void) {
  int byte = -1;
  for (uint32_t start = now(); byte < 0 && now() - start < CLOCK_HZ / 2;) byte = uart_poll();
  return byte;
}

static int is_offered_program(const char *request, const char *consent) {
  for (const char *next = request; *next; next++) uart_put(*next);
  for (const char *next = consent; *next; next++)
    if (receive() != *next) return 0;
  return 1;
}

// Reads the rest of a frame, and gives the reply to it. The CRC is XMODEM's.
static int receive_frame(int length, uint8_t *frame) {
  uint16_t crc = 0;
  for (int n = 0; n < 3 + length; n++) {
    int byte = receive();
    if (byte < 0) return FAILED;
    frame[n] = byte;
    if (n < 2) continue;
    crc ^= byte << 8;
    for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0);
  }
  if (crc != (frame[0] << 8 | frame[1])) return DAMAGED;
  if (frame[2] > JUMP) return UNKNOWN;
  return frame[2] == ABORT || length >= 4 ? ACCEPTED : FAILED;
}

// It returns if the sender gives up.
static void load_program(void) {
  uint8_t frame[3 + 255], *payload = frame + 3;
  for (int length; (length = receive()) >= 0;) {
    int reply = receive_frame(length, frame);
    uart_put(reply);
    if (reply != ACCEPTED) continue;
    if (frame[2] == ABORT) return;

    uintptr_t address = 0;
    for (int n = 0; n < 4; n++) address = address << 8 | payload[n];
    if (frame[2] == JUMP) {
      __asm__ volatile("fence.i" ::: "memory");
      ((void (*)(void))address)();
    }
    for (int n = 4; n < length; n++) ((volatile uint8_t *)address)[n - 4] = payload[n];
  }
}

__attribute__((used)) static void boot(const char *request, const char *consent) {
  for (;;)
    if (is_offered_program(request, consent)) load_program();
}
