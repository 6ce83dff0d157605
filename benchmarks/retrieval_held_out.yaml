# More questions in the form of retrieval_questions.yaml, also model-written and model-labelled.
# No choice in the search was made by looking at results on these. Keep it so, or write new ones.
code:
  - ask: What type is tagint?
    answers: [{file: src/lmptype.h, holds: " tagint;"}]
  - ask: where is MY_PI defined
    answers: [{file: src/math_const.h, holds: "MY_PI = "}]
  - ask: What does Pair::ev_init call when energy or virial flags are set?
    answers: [{file: src/pair.h, holds: "void ev_init("}]
  - ask: Where are the per-atom energy and virial accumulators of a pair style allocated and zeroed?
    answers: [{file: src/pair.cpp, function: "Pair::ev_setup"}]
  - ask: How is the half neighbor list built from bins with Newton's third law, for atoms only?
    answers: [{file: src/npair_half_bin_atomonly_newton.cpp, function: "NPairHalfBinAtomonlyNewton::build"}]
  - ask: How does the page allocator hand out room for a chunk whose size is not yet known?
    answers: [{file: src/my_page.h, holds: "T *vget()"}]
  - ask: Where does the Langevin thermostat add drag and random forces?
    answers: [{file: src/fix_langevin.cpp, function: "FixLangevin::post_force_templated"}]
  - ask: conjugate gradient energy minimisation loop
    answers: [{file: src/min_cg.cpp, function: "MinCG::iterate"}]
  - ask: How is the scalar pressure computed?
    answers: [{file: src/compute_pressure.cpp, function: "ComputePressure::compute_scalar"}]
  - ask: Which helper takes the cross product of two vectors?
    answers: [{file: src/math_extra.h, function: "MathExtra::cross3"}, {file: src/lattice.cpp, function: "Lattice::cross"}]
  - ask: How is a distance vector reduced to the nearest periodic image?
    answers:
      - {file: src/domain.cpp, function: "Domain::minimum_image"}
      - {file: src/domain.cpp, function: "Domain::minimum_image_once"}
      - {file: src/domain.cpp, function: "Domain::closest_image"}
  - ask: Where are atoms reordered in memory by their position in space?
    answers: [{file: src/atom.cpp, function: "Atom::sort"}]
  - ask: Where is the Boltzmann constant set for each system of units?
    answers: [{file: src/update.cpp, function: "Update::set_units"}]
  - ask: How is the centre of mass of a group of atoms calculated?
    answers: [{file: src/group.cpp, function: "Group::xcm"}]
  - ask: How are variables in a line of the input script replaced by their values?
    answers: [{file: src/input.cpp, function: "Input::substitute"}]
  - ask: How do the initial velocities get their net linear momentum removed?
    answers: [{file: src/velocity.cpp, function: "Velocity::zero_momentum"}]
  - ask: Which function migrates atoms to another processor when they leave a subdomain?
    answers:
      - {file: src/comm_brick.cpp, function: "CommBrick::exchange"}
      - {file: src/comm_tiled.cpp, function: "CommTiled::exchange"}
      - {file: src/irregular.cpp, function: "Irregular::migrate_atoms"}
  - ask: What is the main time stepping loop of a Verlet run?
    answers: [{file: src/verlet.cpp, function: "Verlet::run"}]
docs:
  - ask: How is the natural exponential approximated with the piecewise linear power of two?
    answers: [{file: ac_math_ref.pdf, holds: "exp(x) = 2 ^"}]
  - ask: Which data types does ac_log_pwl accept?
    answers:
      - {file: ac_math_ref.pdf, holds: "The ac_log_pwl library provides a piecewise"}
      - {file: ac_log_pwl.h, holds: "// Description:"}
  - ask: How do I skip normalisation when the input of a square root is already normalised?
    answers: [{file: ac_math_ref.pdf, holds: "bypass normalization"}]
  - ask: Is there a more precise inverse square root, and how many segments does it use?
    answers: [{file: ac_math_ref.pdf, holds: "The very high-accuracy inverse square root library is"}]
  - ask: Is the result of arcsin in radians?
    answers: [{file: ac_math_ref.pdf, holds: "The result of these functions is scaled"}]
  - ask: Which algorithm does the Cholesky factorisation use?
    answers: [{file: ac_math_ref.pdf, holds: "Cholesky-Crout"}, {file: ac_chol_d.h, holds: "Crout"}]
  - ask: What should replace fabs for a fixed-point value?
    answers: [{file: ac_math_ref.pdf, holds: "void ac_abs("}, {file: ac_abs.h, holds: "ac_fixed"}]
  - ask: How do I rotate the bits of a word by a variable amount?
    answers: [{file: ac_math_ref.pdf, holds: "Barrel shifter is a"}, {file: ac_barrel_shift.h, holds: "ac_barrel_shift("}]
  - ask: Is CORDIC more accurate than PWL, and what does it cost in hardware?
    answers: [{file: ac_math_ref.pdf, holds: "but offer the best accuracy"}]
  - ask: Which C++ standard do the PWL functions need?
    answers: [{file: ac_math_ref.pdf, holds: "The PWL functions use default template"}, {file: "*_pwl.h", holds: "C++11"}]
  - ask: How can the internal bit width of the determinant be reduced?
    answers: [{file: ac_math_ref.pdf, holds: "the user can set their own internal precision"}]
  - ask: Does QR decomposition use Givens rotations or Householder reflections?
    answers: [{file: ac_math_ref.pdf, holds: "rotation algorithm to convert"}]
