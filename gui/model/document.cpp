#include "gui/model/document.hpp"

#include "app/workflows/first_level.hpp"

namespace boldscope::gui {
namespace {

/// Changes of one control that follow each other this closely are one step to undo.
constexpr int gestureMs = 700;

} // namespace

void Document::announce() {
    Q_EMIT settingsChanged();
    Q_EMIT edited();
}

void Document::start(Settings settings) {
    if (!settings_.inputs.empty() && settings != settings_) past_.push_back(settings_);
    future_.clear();
    lastControl_.clear();
    saved_ = settings_ = std::move(settings);
    announce();
}

void Document::change(const Settings& next, const std::string& control) {
    if (next == settings_) return;
    if (control != lastControl_ || sinceChange_.hasExpired(gestureMs)) past_.push_back(settings_);
    lastControl_ = control;
    sinceChange_.start();
    future_.clear();
    settings_ = next;
    announce();
}

void Document::set(const std::string& parameter, const Settings::List& values) {
    messages_.reportingFailure([&] {
        Settings next = settings_;
        parameterNamed(parameter).write(next, values);
        if (parameter == "events") next.edit<ReadEvents>().editedTables.clear();
        change(next, parameter);
    });
}

void Document::setWorkflow(const Workflow& workflow) {
    Settings next = settings_;
    next.command = workflow.command;
    change(next, "workflow");
}

void Document::addFiles(const Settings& next) {
    if (next == settings_) Q_EMIT edited();
    else change(next, "files");
}

void Document::travel(std::vector<Settings>& from, std::vector<Settings>& to) {
    if (from.empty()) return;
    to.push_back(std::exchange(settings_, from.back()));
    from.pop_back();
    lastControl_.clear();
    announce();
}

void Document::revertTo(const Settings& settings) {
    if (settings != settings_) future_.push_back(std::exchange(settings_, settings));
    Q_EMIT settingsChanged();
}

int Document::openUnit() const {
    const auto unit = std::ranges::find(study_, settings_.inputs, &StudyUnit::runs);
    return unit == study_.end() ? -1 : static_cast<int>(unit - study_.begin());
}

void Document::startStudy(std::vector<StudyUnit> units, const Settings& common) {
    study_ = std::move(units);
    startUnit(study_.at(0), common);
}

void Document::goToUnit(int index) {
    if (openUnit() >= 0 && index >= 0 && index < std::ssize(study_)) startUnit(study_[index], settings_);
}

void Document::startUnit(const StudyUnit& unit, Settings common) {
    // These belong to one subject.
    common.edit<MaskOptions>() = {};
    common.edit<ChooseConfounds>().files.clear();
    common.edit<RegisterT1>().start.reset();
    start(settingsOfUnit(unit, common));
}

} // namespace boldscope::gui
