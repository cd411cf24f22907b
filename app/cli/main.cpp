#include "app/cli/commands.hpp"

int main(int count, char** arguments) {
    boldscope::cli::stopOnSignals();
    const int status = boldscope::cli::run(count, arguments);
    // Tearing CUDA down in order takes longer than an analysis, and the system does it anyway.
    std::_Exit(std::fflush(nullptr) == 0 ? status : 1);
}
