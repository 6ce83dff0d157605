# What the stand-ins have in common. Their figures are invented: they only move the way that a real tool's would.
#
# STANDIN_FAULT makes one misbehave, and STANDIN_INCLUDES holds the compiler flags that find the number types.
set fault [expr {[info exists env(STANDIN_FAULT)] ? $env(STANDIN_FAULT) : ""}]

proc save {path text} {
  file mkdir [file dirname $path]
  set file [open $path w]
  puts $file $text
  close $file
}
proc slurp {path} {
  set file [open $path]
  set text [read $file]
  close $file
  return $text
}
proc need {condition what} {
  if {![uplevel 1 [list expr $condition]]} { error "rejected: $what" }
}
proc one_of {words args} {
  foreach form $args { if {[regexp "^(?:$form)\$" [join $words \t]]} return }
  error "rejected: no such form: $words"
}
proc record {args} {
  set file [open commands.txt a]
  fconfigure $file -encoding utf-8
  puts $file [join $args \t]
  close $file
}
proc labels {} {
  lmap {_ label} [regexp -all -inline -line {^\s*(\w+):\s} [slurp kernel.cpp]] {set label}
}
proc arrays {} {
  lmap {_ name} [regexp -all -inline -line {^\s*(?:const |static )?\w+ (\w+)\[\w+\]} [slurp kernel.cpp]] {set name}
}
proc misbehave {} {
  switch $::fault {
    licence { puts "# Error: mgls_errno = 515, License server machine is down or not responding"; exit 1 }
    killed { exec kill -KILL [pid] }
    launcher { exit 137 }
    crash { exit 139 }
    silent { exit 0 }
    slow { after 60000 }
  }
}

# The project's own test bench, on the C++ in place of the Verilog. It gives the number of calls that matched, or 0.
proc simulate {} {
  if {$::fault eq "simulator licence"} { puts "** Fatal: Unable to checkout a viewer license"; exit 1 }
  if {$::fault eq "mismatch"} { puts "a3d: call 000000 differs in out\[0\]"; return 0 }
  set flags [expr {[info exists ::env(STANDIN_INCLUDES)] ? $::env(STANDIN_INCLUDES) : ""}]
  set command [expr {[file exists replay] ? "./replay" : "env CXX=clang++ sh replay.sh $flags"}]
  set failed [catch {exec {*}$command} printed]
  puts $printed
  expr {!$failed && [regexp {(\d+) of} $printed _ count] ? $count : 0}
}
