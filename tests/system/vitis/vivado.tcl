# Stands in for `vivado -mode batch -source SCRIPT`. It knows only the commands that real scripts were seen to use, notes
# each in calls.log, and copies its reports from the folder REPORTS.
proc note {args} {
  set log [open calls.log a]
  puts $log [join $args \t]
  close $log
}
proc option {name words} {lindex $words [lsearch -exact $words $name]+1}
proc require_file {path} {if {![file isfile $path]} {error "there is no file $path"}}
proc contents {path} {read [open $path]}

namespace eval ipx {}
foreach command {
  create_project close_project current_fileset update_compile_order set_property open_run get_pins
  ipx::package_project ipx::current_core ipx::associate_bus_interfaces ipx::get_bus_interfaces ipx::add_bus_parameter
  ipx::get_bus_parameters ipx::add_memory_map ipx::add_address_block ipx::add_register ipx::add_register_parameter
  ipx::create_xgui_files ipx::update_checksums ipx::check_integrity ipx::save_core
} {
  proc $command {args} "note $command {*}\$args; lindex \$args 0"
}

proc add_files {_ files} {
  foreach file $files {require_file $file}
  set ::sources $files
}
proc get_files {_} {set ::sources}
proc package_xo {args} {
  note package_xo {*}$args
  require_file [option -kernel_xml $args]
  close [open [option -xo_path $args] w]
}

# The stand-in for v++ leaves the path of its compute unit as the project.
proc open_project {path} {set ::linked [string trim [contents $path]]}
proc get_cells {args} {
  if {[string match [lindex [option -filter $args] end] $::linked]} {list $::linked}
}
proc get_clocks {_ pin} {if {$pin eq "$::linked/ap_clk"} {list clk_kernel_00_unbuffered_net}}
proc get_property {_ object} {set object}
proc report_timing_summary {args} {file copy $::env(REPORTS)/timing.rpt [option -file $args]}
proc report_utilization {args} {
  if {[option -cells $args] ne $::linked} {error "this would count the platform too"}
  file copy $::env(REPORTS)/utilization.rpt [option -file $args]
}

source [option -source $argv]
