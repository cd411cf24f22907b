#include "app/io/contrast_parser.hpp"
#include "app/io/event_slips.hpp"
#include "app/io/events.hpp"
#include "app/report/manifest.hpp"
#include "compute/core/error.hpp"

// A parser may accept its input or refuse it. Anything else is a fault. BOLDSCOPE_FUZZ names the parser.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace boldscope;
    static const std::string parser = std::getenv("BOLDSCOPE_FUZZ");
    const std::string text(reinterpret_cast<const char*>(data), size);
    try {
        if (parser == "header" && size >= 4 && niftiHeaderBytes({data, size}) <= std::ssize(text)) {
            encodeNiftiHeader(parseNiftiHeader(std::span(data, niftiHeaderBytes({data, size})), HeaderForm::Auto), 1,
                              {});
        }
        if (parser == "table") checkEvents(parseEvents(text, "task", {.modulators = {"duration"}}).events, 300);
        if (parser == "contrast")
            fileLabels({parseContrast(text, {"a", "b", "a-b", "2", "left hand"}, size % 2 == 0).name, text});
        if (parser == "manifest") parseManifest(text, "/none");
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
