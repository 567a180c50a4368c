// Separate star clusters under their own gravity, by the leapfrog method. A cluster is a struct of pointers to its
// arrays, and a mapper takes all clusters to the device for the forces in each step; the host moves the stars.
//   particles [CLUSTERS [STARS_PER_CLUSTER [STEPS]]]
#include "arguments.h"

#include <cmath>
#include <random>
#include <vector>

namespace {

struct Vector {
  double x = 0, y = 0, z = 0;

  Vector operator-(Vector other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  void operator+=(Vector other) { *this = {x + other.x, y + other.y, z + other.z}; }
  double squared() const { return x * x + y * y + z * z; }
};

struct Cluster {
  int stars;
  double *mass;
  Vector *position, *velocity, *acceleration;
};

// The forces need no velocities, so those stay on the host.
#pragma omp declare mapper(Cluster c) map(to : c, c.mass[ : c.stars], c.position[ : c.stars])                          \
    map(from : c.acceleration[ : c.stars])

constexpr double softening = 0.25, timeStep = 1e-3;

double softDistance(Vector offset) { return std::sqrt(offset.squared() + softening); }

void computeForces(Cluster *clusters, int count, int stars) {
#pragma omp target teams distribute parallel for collapse(2) map(clusters[ : count])
  for (int c = 0; c < count; ++c)
    for (int i = 0; i < stars; ++i) {
      const Cluster &cluster = clusters[c];
      Vector pull;
      for (int j = 0; j < cluster.stars; ++j) {
        const Vector offset = cluster.position[j] - cluster.position[i];
        const double distance = softDistance(offset);
        pull += offset * (cluster.mass[j] / (distance * distance * distance));
      }
      cluster.acceleration[i] = pull;
    }
}

double energy(const std::vector<Cluster> &clusters) {
  double sum = 0;
  for (const Cluster &cluster : clusters)
    for (int i = 0; i < cluster.stars; ++i) {
      sum += cluster.mass[i] * cluster.velocity[i].squared() / 2;
      for (int j = 0; j < i; ++j)
        sum -= cluster.mass[i] * cluster.mass[j] / softDistance(cluster.position[j] - cluster.position[i]);
    }
  return sum;
}

} // namespace

int main(int argc, char **argv) {
  const int count = argument(argc, argv, 1, "CLUSTERS", 16, 100000);
  const int stars = argument(argc, argv, 2, "STARS_PER_CLUSTER", 32, 10000);
  const int steps = argument(argc, argv, 3, "STEPS", 100, 100000000);

  const size_t total = static_cast<size_t>(count) * stars;
  std::vector<double> mass(total, 1.0 / stars);
  std::vector<Vector> position(total), velocity(total), acceleration(total);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> spread(-1, 1);
  for (size_t i = 0; i < total; ++i) {
    position[i] = {spread(random), spread(random), spread(random)};
    velocity[i] = Vector{-position[i].y, position[i].x, 0} * 0.3;
  }
  std::vector<Cluster> clusters;
  for (size_t first = 0; first < total; first += stars)
    clusters.push_back({stars, &mass[first], &position[first], &velocity[first], &acceleration[first]});

  const double before = energy(clusters);
  computeForces(clusters.data(), count, stars);
  for (int step = 0; step < steps; ++step) {
    for (size_t i = 0; i < total; ++i) {
      velocity[i] += acceleration[i] * (timeStep / 2);
      position[i] += velocity[i] * timeStep;
    }
    computeForces(clusters.data(), count, stars);
    for (size_t i = 0; i < total; ++i) velocity[i] += acceleration[i] * (timeStep / 2);
  }

  const double drift = std::abs(energy(clusters) - before) / count;
  const bool conserved = drift < 1e-6;
  std::printf("%d clusters of %d stars, %d steps, energy drift %.1e: %s\n", count, stars, steps, drift,
              conserved ? "conserved" : "WRONG");
  return !conserved;
}
