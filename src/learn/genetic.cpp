#include "learn/genetic.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace grouser {
namespace {

constexpr float mutation_chance = 0.3;
constexpr float mutation_size = 0.5;

/// A slice is the fitness above the worst, or nearly equal scores would select nothing.
/// `population` has the fittest first.
const Individual& spin_wheel(std::span<const Individual> population, Random& random) {
  const auto slice = [&](const Individual& one) {
    return one.fitness - population.back().fitness + 1e-6F;
  };
  float total = 0;
  for (const Individual& one : population) total += slice(one);
  float left = random.uniform(0, total);
  for (const Individual& one : population) {
    left -= slice(one);
    if (left < 0) return one;
  }
  return population.front();
}

Individual breed(std::span<const Individual> parents, Random& random) {
  Individual child = spin_wheel(parents, random);
  const Individual& mate = spin_wheel(parents, random);
  for (std::size_t i = 0; i < child.genes.size(); ++i) {
    if (random.chance(0.5)) child.genes[i] = mate.genes[i];
    if (random.chance(mutation_chance)) child.genes[i] += mutation_size * random.normal();
  }
  return child;
}

}  // namespace

Individual evolve(int gene_count, const std::function<float(std::span<const float>)>& fitness,
                  const GeneticSettings& settings, Random random) {
  std::vector<Individual> population(settings.population, {std::vector<float>(gene_count)});
  const auto score_from = [&](int first) {
    parallel_for(settings.population - first, settings.threads, [&](int i) {
      population[first + i].fitness = fitness(population[first + i].genes);
    });
    std::ranges::stable_sort(population, std::greater(), &Individual::fitness);
  };
  for (Individual& one : population) {
    for (float& gene : one.genes) gene = random.normal();
  }
  score_from(0);
  for (int generation = 0; generation < settings.generations; ++generation) {
    const std::vector<Individual> parents = population;
    for (int i = settings.elites; i < settings.population; ++i)
      population[i] = breed(parents, random);
    score_from(settings.elites);
  }
  return population.front();
}

}  // namespace grouser
