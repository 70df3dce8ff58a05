// Scores a tour as a contest's judge does: `judge INPUT OUTPUT` prints its length, or 0 for a wrong answer.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>
#include <vector>

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: judge INPUT OUTPUT\n";
        return 2;
    }
    std::ifstream input(argv[1]);
    std::ifstream output(argv[2]);
    int towns = 0;
    input >> towns;
    std::vector<double> x(towns), y(towns);
    for (int town = 0; town < towns; town++) input >> x[town] >> y[town];

    const std::vector<int> tour{std::istream_iterator<int>(output), {}};
    std::vector<int> all(towns);
    std::iota(all.begin(), all.end(), 0);
    if (!std::is_permutation(all.begin(), all.end(), tour.begin(), tour.end())) {
        std::cerr << "the tour must visit each town once\n";
        std::cout << "Score = 0\n";
        return 0;
    }
    double length = 0;
    for (int step = 0; step < towns; step++) {
        const int from = tour[step];
        const int to = tour[(step + 1) % towns];
        length += std::hypot(x[from] - x[to], y[from] - y[to]);
    }
    std::cout << "[DATA] towns = " << towns << "\nScore = " << std::lround(length) << "\n";
}
