#include "offload.h"

#include "reals.h"

namespace a3d::host {

static const struct {
  uint32_t status;
  const char *words;
} CAUSES[] = {
    {INDEX, "an index or a size is past the accelerator's arrays"},
    {PATH, "the call takes a path that only the original code has"},
    {OVERFLOW, "a value does not fit its format"},
    {PRECISION, "a value is too small for its format, or too close to a decision or to another value"},
    {DIVIDE, "a division by zero"},
    {TIMEOUT, "the accelerator reached its limit of cycles"},
    {CALLS, "the run is longer than the formats were chosen for; numerics.longest_run sets that"},
    {DEPENDENCE, "the iterations of a loop that runs on several cores may depend on one another"},
    {BUS_ERROR, "the board's memory answered with a bus error"},
    {OTHER_BUILD, "the card holds a bitstream from another build"},
    {NO_CARD, "there is no card to run on"},
    {NO_ANSWER, "the card did not answer"},
    {NO_MEMORY, "the call does not fit the board's memory"},
};

static Problem explain(uint32_t status, const Walk &walk) {
  Problem problem, arrays = walk.short_of_room();
  if (status & INDEX && arrays)
    return problem.add("an index or a size is past the room for %s: raise extract.headroom (or, with a `production` "
                       "run, target.headroom), and use `a3d run` again", arrays.text);
  for (auto [flag, words] : CAUSES)
    if (status & flag) problem.add("%s%s", problem ? "; " : "", words);
  return problem ? problem : problem.add("status %lu", (unsigned long)status);
}

void complete_frame(const Kernel &kernel, char *frame) {
  if (kernel.plan->provide) kernel.plan->provide(kernel.symbols);
  // A slot has eight bytes, even where a pointer has fewer.
  for (int n = 0; n < kernel.plan->variables; n++)
    memcpy(frame + kernel.plan->variables_offset + 8 * n, &kernel.symbols[n], sizeof(void *));
}

Problem offload(const Kernel &kernel, char *frame, Ports &ports, Runner &runner) {
  const Plan &plan = *kernel.plan;
  if (plan.has_reals && !has_default_arithmetic())
    return Problem().add("the program has changed the rounding mode, flushes subnormals to zero or traps floating-point exceptions");
  complete_frame(kernel, frame);
  Walk walk(plan, frame, kernel.symbols + plan.variables, kernel.find_extent, kernel.find_surroundings, ports.joins_rows,
            ports.cuts_windows);
  if (Problem problem = walk.pack(ports)) {
    if (!walk.has_joined_too_much) return problem;
    ports.joins_rows = false;
    return offload(kernel, frame, ports, runner);
  }
  if (uint32_t status = runner.run(ports)) {
    if (!(status & INDEX && walk.has_cut)) return explain(status, walk);
    ports.cuts_windows = false;
    return offload(kernel, frame, ports, runner);
  }
  if (Problem problem = walk.make_blocks(ports)) return problem;
  if (has_uncertain_nan(walk, ports)) return Problem().add("a result is a NaN whose sign or payload may differ");
  if (Problem problem = walk.unpack(ports, &runner)) return problem;
  if (plan.print_output) plan.print_output();
  return {};
}

// An exception or a longjmp ends a call without leave(). Its frame is then no longer a live object above this one.
bool is_nested(const Kernel &kernel, const Thread &thread, const char *frame) {
  const char *base;
  size_t size;
  return thread.frame > frame && kernel.find_extent(thread.frame, &base, &size) && base == thread.frame;
}

}  // namespace a3d::host
