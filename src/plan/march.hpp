// March tests in coded rounds.
//
// A March test finds coupling faults because it visits each pair of cells in both orders, and the
// threads of a sweep have none. So each sector gets a Berger code: its index, then the count of
// zeros in that index. Of any two sectors, each has a code bit set that the other has clear. One
// round for each bit, on the sectors that have it and then on the rest, puts each before the other.
#pragma once

#include "plan/catalogue.hpp"

namespace gpuvet {

Steps march_c(const PlanInput& in);
Steps march_ss(const PlanInput& in);

}  // namespace gpuvet
