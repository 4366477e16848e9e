#pragma once

#include <functional>
#include <vector>

#include "base/random.hpp"

namespace grouser {

/// The defaults are the thesis's.
struct GeneticSettings {
  int generations = 200;
  int population = 16;
  int elites = 2;
  int threads = 0;  ///< 0 is one a core. The result does not depend on it.
};

struct Individual {
  std::vector<float> genes;
  float fitness = 0;
};

/// The fittest individual after roulette-wheel selection with elitism, uniform crossover and
/// Gaussian mutation. Genes start as standard normal values. Threads share `fitness`.
Individual evolve(int gene_count, const std::function<float(std::span<const float>)>& fitness,
                  const GeneticSettings& settings, Random random);

}  // namespace grouser
