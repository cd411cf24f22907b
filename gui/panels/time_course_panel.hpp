#pragma once

#include "app/analysis/time_course.hpp"
#include "gui/panels/panel.hpp"
#include "gui/views/plot.hpp"

namespace boldscope::gui {

/// The series with its fit, the event-locked average, and the residuals' spectrum.
class TimeCoursePanel : public Panel {
public:
    TimeCoursePanel(Session& session, ViewState& view);

protected:
    void refresh(const Results& results, const MapResult& shown) override;

private:
    void plot(const Results& results, int cluster, TimeCourse course);

    std::shared_ptr<int> newestRequest_; ///< older ones find theirs gone, and give up
    Plot* series_ = new Plot;
    Plot* locked_ = new Plot;
    Plot* spectrum_ = new Plot;
};

} // namespace boldscope::gui
