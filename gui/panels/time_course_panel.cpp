#include "gui/panels/time_course_panel.hpp"

namespace boldscope::gui {
namespace {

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

TimeCoursePanel::TimeCoursePanel(Session& session, ViewState& view) : Panel(session, view, CursorToo) {
    setLayout(stack(Qt::Horizontal, {{series_, 5}, {locked_, 3}, {spectrum_, 2}}));
    for (Plot* plot : {series_, locked_, spectrum_}) plot->hide();
}

void TimeCoursePanel::refresh(const Results& /*results*/, const MapResult& /*shown*/) {
    newestRequest_ = std::make_shared<int>();
    session_.aside(Session::Lane::Display, [this, request = std::weak_ptr(newestRequest_), results = session_.results(),
                                            cluster = view_.selectedCluster(), cursor = view_.cursor()] {
        const TimeCourse course =
            request.expired() ? TimeCourse() : timeCourseOf(*results, results->maps[0], cluster, cursor);
        return [=, this] {
            if (!request.expired()) plot(*results, cluster, course);
        };
    });
}

void TimeCoursePanel::plot(const Results& results, int cluster, TimeCourse course) {
    if (course.eventLocked.size() > Plot::mostInLegend)
        keepTested(course.eventLocked, *results.modelled, results.maps[0].map->name);
    const std::string source = cluster > 0 ? "mean of cluster " + std::to_string(cluster) : "voxel";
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
