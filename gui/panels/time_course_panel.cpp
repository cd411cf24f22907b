#include "gui/panels/time_course_panel.hpp"

#include "app/workflows/modelled_series.hpp"

namespace boldscope::gui {
namespace {

std::vector<Plot::Line> linesOf(const std::vector<TimeCourse::Curve>& curves) {
    std::vector<Plot::Line> lines;
    for (const auto& curve : curves) lines.push_back({curve.name, curve.x, curve.y, seriesColour(lines.size())});
    return lines;
}

void keepTested(std::vector<TimeCourse::Curve>& conditions, const ContrastModel& modelled, const std::string& name) {
    const auto contrast = std::ranges::find(modelled.contrasts, name, &Contrast::name);
    if (contrast == modelled.contrasts.end()) return;
    std::erase_if(conditions, [&](const TimeCourse::Curve& curve) {
        return std::ranges::none_of(contrast->columns, [&](const std::string& column) {
            return column == curve.name || column.starts_with(curve.name + "_");
        });
    });
}

} // namespace

TimeCoursePanel::TimeCoursePanel(Session& session, ViewState& view) : Panel(session, view, CursorToo) {
    setLayout(stack(Qt::Horizontal, {{series_, 5}, {locked_, 3}, {spectrum_, 2}}));
    for (Plot* plot : {series_, locked_, spectrum_}) plot->hide();
}

void TimeCoursePanel::refresh(const Analysis& /*analysis*/, const ThresholdedMap& /*shown*/) {
    newestRequest_ = std::make_shared<int>();
    session_.tasks.runInLane(Tasks::Lane::Display, [this, request = std::weak_ptr(newestRequest_),
                                                    analysis = session_.analysis(), cluster = view_.selectedCluster(),
                                                    cursor = view_.cursor()] {
        const TimeCourse course =
            request.expired() ? TimeCourse() : timeCourseOf(*analysis, analysis->maps[0], cluster, cursor);
        return [=, this] {
            if (!request.expired()) plot(*analysis, cluster, course);
        };
    });
}

void TimeCoursePanel::plot(const Analysis& analysis, int cluster, TimeCourse course) {
    const auto* modelled = analysis.part<ModelledSeries>();
    const bool ofRuns = analysis.part<PreparedRuns>() != nullptr;
    if (course.eventLocked.size() > Plot::mostInLegend)
        keepTested(course.eventLocked, *modelled->model, analysis.maps[0].map->name);
    const std::string source = cluster > 0 ? "mean of cluster " + std::to_string(cluster) : "voxel";
    series_->display({ofRuns ? "seconds" : "subject",
                      course.unit,
                      {{source, course.seconds, course.signal, {170, 178, 190}, !ofRuns},
                       {"fit", course.seconds, course.fitted, seriesColour(1)}}});
    series_->setVisible(modelled != nullptr);
    locked_->setVisible(ofRuns && !modelled->fits.empty() && !modelled->designs->events.empty());
    spectrum_->setVisible(ofRuns);
    locked_->display({"seconds from onset", "event average", linesOf(course.eventLocked)});
    spectrum_->display({"Hz", "power", linesOf(course.spectra)});
}

} // namespace boldscope::gui
