// What xrt.mk builds in place of the XRT transport on a machine that lacks XRT.
#include <stdio.h>

#include "transport.h"

a3d::card::Transport *a3d::card::open_transport(char *why, size_t room) {
  snprintf(why, room, "the driver was built without XRT (install XRT, or set XILINX_XRT, and run make again)");
  return nullptr;
}
