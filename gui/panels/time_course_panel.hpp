#pragma once

#include "app/report/time_course.hpp"
#include "gui/panels/panel.hpp"
#include "gui/views/plot.hpp"

namespace boldscope::gui {

/// The series with its fit, the event-locked average, and the residuals' spectrum.
class TimeCoursePanel : public Panel {
public:
    TimeCoursePanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    void plot(const Analysis& analysis, int cluster, TimeCourse course);

    std::shared_ptr<int> newestRequest_; ///< older ones find theirs gone, and give up
    Plot* series_ = new Plot;
    Plot* locked_ = new Plot;
    Plot* spectrum_ = new Plot;
};

} // namespace boldscope::gui
