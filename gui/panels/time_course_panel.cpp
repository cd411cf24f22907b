#include "gui/panels/time_course_panel.hpp"

namespace boldscope::gui {
namespace {

constexpr Index mostVoxelsAveraged = 500;

std::vector<Plot::Line> linesOf(const std::vector<TimeCourse::Curve>& curves) {
    std::vector<Plot::Line> lines;
    for (const auto& curve : curves) lines.push_back({curve.name, curve.x, curve.y, seriesColour(lines.size())});
    return lines;
}

void keepTested(std::vector<TimeCourse::Curve>& conditions, const Modelled& modelled, const std::string& name) {
    const auto contrast = std::ranges::find(modelled.contrasts, name, &Contrast::name);
    if (contrast == modelled.contrasts.end()) return;
    std::erase_if(conditions, [&](const TimeCourse::Curve& curve) {
        return std::ranges::none_of(contrast->columns, [&](const std::string& column) {
            return column == curve.name || column.starts_with(curve.name + "_");
        });
    });
}

} // namespace

TimeCourse currentTimeCourse(const Session& session, const ViewState& view) {
    const Results& results = *session.results();
    const MapResult& shown = *session.shown();
    const auto slotAt = [&](const Point& world) { return results.masked->mask.slotAt(results.toRuns(shown) * world); };
    if (view.selectedCluster() == 0) return timeCourseOf(results, {slotAt(view.cursor())});
    const auto& slots = shown.thresholded->clusters[view.selectedCluster() - 1].slots;
    std::vector<Index> members;
    for (std::size_t i = 0; i < slots.size(); i += divideUp(std::ssize(slots), mostVoxelsAveraged))
        members.push_back(slotAt(shown.mask->geometry.worldOf(shown.mask->voxels[slots[i]])));
    return timeCourseOf(results, members);
}

TimeCoursePanel::TimeCoursePanel(Session& session, ViewState& view) : Panel(session, view, CursorToo) {
    setLayout(stack(Qt::Horizontal, {{series_, 5}, {locked_, 3}, {spectrum_, 2}}));
    for (Plot* plot : {series_, locked_, spectrum_}) plot->hide();
}

void TimeCoursePanel::refresh(const Results& results, const MapResult& shown) {
    TimeCourse course = currentTimeCourse(session_, view_);
    if (course.eventLocked.size() > Plot::mostInLegend)
        keepTested(course.eventLocked, *results.modelled, shown.map->name);
    const std::string source =
        view_.selectedCluster() > 0 ? "mean of cluster " + std::to_string(view_.selectedCluster()) : "voxel";
    series_->display({results.plans ? "seconds" : "subject",
                      course.unit,
                      {{source, course.seconds, course.signal, {170, 178, 190}, !results.plans},
                       {"fit", course.seconds, course.fitted, seriesColour(1)}}});
    series_->setVisible(results.series != nullptr);
    locked_->setVisible(results.plans && !results.fits.empty() && !results.designs->events.empty());
    spectrum_->setVisible(results.plans != nullptr);
    locked_->display({"seconds from onset", "event average", linesOf(course.eventLocked)});
    spectrum_->display({"Hz", "power", linesOf(course.spectra)});
}

} // namespace boldscope::gui
