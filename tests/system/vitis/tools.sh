#!/bin/sh
# Stands in for the tool of AMD's whose name it is called by. LINK_STATUS is how v++ ends.
set -eu
option() {
  name=$1
  while [ "$2" != "$name" ]; do shift; done
  echo "$3"
}

case ${0##*/} in
  vivado) exec tclsh "$STAND_INS/vivado.tcl" "$@" ;;
  v++)
    test -f a3d_accelerator.xo
    project=$(option --temp_dir "$@")/link/vivado/vpl/prj
    mkdir -p "$project"
    sed -n 's|^nk=.*:|level0_i/ulp/|p' "$(option --config "$@")" >"$project/prj.xpr"
    [ "${LINK_STATUS:-0}" = 0 ] || exit "$LINK_STATUS"
    option --platform "$@" >"$(option --output "$@")"
    ;;
  xclbinutil) cp "$(option --input "$@")" "$(option --dump-section "$@" | cut -d: -f3)" ;;
  bootgen)
    bitstream=$(sed 's/.*{ *\([^ ]*\) *}.*/\1/' "$(option -image "$@")")
    cp "$bitstream" "$bitstream.bin"
    ;;
esac
