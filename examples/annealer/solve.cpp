// Shortens a tour by simulated annealing: `solve HEAT SEED < INPUT` prints the towns in order.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

constexpr int STEPS = 10000;

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: solve HEAT SEED < INPUT\n";
        return 2;
    }
    const double first_heat = std::stod(argv[1]);
    std::mt19937 rng(std::stoul(argv[2]));
    std::uniform_real_distribution<double> fraction;
    int towns = 0;
    std::cin >> towns;
    std::vector<double> x(towns), y(towns);
    for (int town = 0; town < towns; town++) std::cin >> x[town] >> y[town];

    std::vector<int> tour(towns);
    std::iota(tour.begin(), tour.end(), 0);
    const auto distance = [&](int one, int other) {
        const int from = tour[one % towns];
        const int to = tour[other % towns];
        return std::hypot(x[from] - x[to], y[from] - y[to]);
    };
    for (int step = 0; step < STEPS; step++) {
        int first = rng() % towns;
        int last = rng() % towns;
        if (first > last) std::swap(first, last);
        if (first == last) continue;
        // Reversing the part after `first` replaces just two legs of the tour.
        const double added = distance(first, last) + distance(first + 1, last + 1);
        const double removed = distance(first, first + 1) + distance(last, last + 1);
        const double heat = first_heat * (STEPS - step) / STEPS;
        if (fraction(rng) < std::exp((removed - added) / heat)) {
            std::reverse(tour.begin() + first + 1, tour.begin() + last + 1);
        }
    }
    for (const int town : tour) std::cout << town << "\n";
}
