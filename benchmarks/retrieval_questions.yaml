# Model-written, model-labelled questions for retrieval.py. The search was developed against these.
# An answer is a chunk of `file` that is part of `function`, or that `holds` a text.
code: # LAMMPS, as lammps-lj builds it
  - ask: Where does PairLJCut::compute loop over the neighbours and add up the force?
    answers: [{file: src/pair_lj_cut.cpp, function: "PairLJCut::compute"}]
  - ask: How are the lj1 and lj2 coefficients of the lj/cut pair style derived from epsilon and sigma?
    answers: [{file: src/pair_lj_cut.cpp, holds: "lj1[i][j] = 48.0"}]
  - ask: What are the dimensions of the cutsq and offset arrays that PairLJCut allocates?
    answers: [{file: src/pair_lj_cut.cpp, function: "PairLJCut::allocate"}]
  - ask: What does ev_tally do for a pair of atoms?
    answers: [{file: src/pair.cpp, function: "Pair::ev_tally"}]
  - ask: definition of sbmask
    answers: [{file: src/pair.h, holds: "inline int sbmask"}]
  - ask: What is the value of NEIGHMASK?
    answers: [{file: src/lmptype.h, holds: "#define NEIGHMASK"}]
  - ask: Which fields does a neighbor list have, such as the number of neighbors of each atom?
    answers: [{file: src/neigh_list.h, holds: "int **firstneigh;"}]
  - ask: How is a two-dimensional array created in memory, as one block or row by row?
    answers: [{file: src/memory.h, holds: "TYPE **create(TYPE **&array, int n1, int n2, const"}]
  - ask: How is the virial obtained from the dot product of forces and positions?
    answers: [{file: src/pair.cpp, function: "Pair::virial_fdotr_compute"}]
  - ask: Which mixing rules give the well depth between two different atom types?
    answers: [{file: src/pair.cpp, function: "Pair::mix_energy"}]
  - ask: How does the code check whether atoms have moved far enough to need new neighbor lists?
    answers: [{file: src/neighbor.cpp, function: "Neighbor::check_distance"}]
  - ask: Which function converts an atom's coordinates to its bin index?
    answers: [{file: src/nbin.cpp, function: "NBin::coord2bin"}, {file: src/nbin.cpp, function: "NBin::coord2bin_multi"}]
  - ask: Where does the NVE integrator update velocities and positions?
    answers: [{file: src/fix_nve.cpp, function: "FixNVE::initial_integrate"}]
  - ask: Where are atoms that left the box wrapped back through the periodic boundaries?
    answers: [{file: src/domain.cpp, function: "Domain::pbc"}]
  - ask: How are forces on ghost atoms communicated back to the processors that own them?
    answers:
      - {file: src/comm_brick.cpp, function: "CommBrick::reverse_comm"}
      - {file: src/comm_tiled.cpp, function: "CommTiled::reverse_comm"}
  - ask: Where are the forces set to zero at each Verlet time step?
    answers: [{file: src/verlet.cpp, function: "Verlet::force_clear"}]
  - ask: How are normally distributed random numbers generated?
    answers:
      - {file: src/random_park.cpp, function: "RanPark::gaussian"}
      - {file: src/random_mars.cpp, function: "RanMars::gaussian"}
  - ask: What happens when a single processor reports an error? Does it abort?
    answers: [{file: src/error.cpp, function: "Error::one"}]
docs: # ac_math
  - ask: What is the largest error of each piecewise linear function?
    answers: [{file: ac_math_ref.pdf, holds: "0.001251"}]
  - ask: What does ac_reciprocal_pwl return when its input is zero?
    answers:
      - {file: ac_math_ref.pdf, holds: "The ac_reciprocal_pwl library provides a macro-enabled"}
      - {file: ac_reciprocal_pwl.h, holds: "zero input is"}
  - ask: Which function is a cheap replacement for 1/sqrt(x)?
    answers:
      - {file: ac_math_ref.pdf, holds: "( 1/sqrt(x) )"}
      - {file: ac_inverse_sqrt_pwl.h, holds: "// Description:"}
  - ask: Is the angle given to the CORDIC sine in radians or scaled?
    answers: [{file: ac_math_ref.pdf, holds: "The advantage of the prescaled angle"}]
  - ask: What range of angles does the two-argument arctangent return?
    answers: [{file: ac_math_ref.pdf, holds: "in the range -PI to PI"}]
  - ask: How does ac_div differ from the / operator on fixed-point numbers?
    answers: [{file: ac_math_ref.pdf, holds: "forced to truncate"}]
  - ask: How can I shift a fixed-point value with rounding and saturation?
    answers: [{file: ac_math_ref.pdf, holds: "allow for saturation and rounding"}]
  - ask: What does the square root of a negative floating-point number give?
    answers:
      - {file: ac_math_ref.pdf, holds: "AC_SQRT_NAN_SUPPORTED"}
      - {file: ac_sqrt.h, holds: "AC_SQRT_NAN_SUPPORTED"}
  - ask: How many entries does the sine lookup table have, and up to which input width is it exact?
    answers: [{file: ac_math_ref.pdf, holds: "lookup tables is 512"}]
  - ask: example of calling ac_sqrt_pwl and returning by value
    answers:
      - {file: ac_math_ref.pdf, holds: "y = ac_sqrt_pwl <output_type>"}
      - {file: ac_math_ref.pdf, holds: "T_out ac_sqrt_pwl("}
  - ask: Which loops of softmax can be unrolled or pipelined?
    answers: [{file: ac_math_ref.pdf, holds: "SUM_EXP_LOOP"}]
  - ask: Can approximation errors accumulate when several PWL calls are chained?
    answers: [{file: ac_math_ref.pdf, holds: "are cascaded"}]
