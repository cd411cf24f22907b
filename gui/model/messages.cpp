#include "gui/model/messages.hpp"

#include "compute/core/error.hpp"

namespace boldscope::gui {

void Messages::reportingFailure(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        Q_EMIT problem(error.what(), text(error.parameter()));
    } catch (const std::exception& error) {
        Q_EMIT problem(error.what(), "");
    }
}

} // namespace boldscope::gui
