# AMD's packages put XRT in XILINX_XRT. Those of Debian, Ubuntu and PetaLinux put its headers in /usr/include/xrt.
XILINX_XRT ?= /opt/xilinx/xrt
XRT_INCLUDE ?= /usr/include/xrt
XRT_CPPFLAGS = -isystem "$(XILINX_XRT)/include" -isystem "$(XRT_INCLUDE)"
XRT_PROBE = $(CXX) $(CPPFLAGS) $(CXXFLAGS) $(XRT_CPPFLAGS) -E -include xrt/xrt_kernel.h -xc++ /dev/null

# Unless this transport was asked for by name, a machine without XRT gets a driver that says so.
ifeq ($(origin TRANSPORT),file)
XRT_PROBLEM := $(shell said=$$($(XRT_PROBE) 2>&1 >/dev/null) || echo "The compiler says: $$said")
endif

ifeq ($(XRT_PROBLEM),)
LANGUAGE =
override CPPFLAGS += $(XRT_CPPFLAGS)
override LDLIBS += -L"$(XILINX_XRT)/lib" -Wl,-rpath,"$(XILINX_XRT)/lib" -lxrt_coreutil
else
$(warning XRT's headers cannot be used, so this driver will reach no card. $(XRT_PROBLEM))
TRANSPORT = no_xrt
endif
