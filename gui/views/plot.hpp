#pragma once

#include "gui/views/vtk_widget.hpp"

#include <QColor>
#include <optional>

class vtkChartXY;

namespace boldscope::gui {

/// Colours that colour-blind readers can tell apart (Okabe and Ito), in turn.
QColor seriesColour(std::size_t index);

/// A line chart.
class Plot : public VtkWidget {
    Q_OBJECT
public:
    struct Line {
        std::string name;
        std::vector<double> x;
        std::vector<double> y;
        QColor colour;
        bool dots = false; ///< for values that have no order in time
    };
    struct Content {
        std::string xTitle;
        std::string yTitle;
        std::vector<Line> lines;
        std::optional<double> marker; ///< a vertical line
        bool logX = false;
        bool logY = false;
    };

    static constexpr std::size_t mostInLegend = 8;

    explicit Plot(QWidget* parent = nullptr);
    ~Plot() override;
    void display(const Content& content);

Q_SIGNALS:
    void clicked(double x);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override { mousePressEvent(event); }

private:
    void fillChart(const Content& content, float lineWidth);
    vtkSmartPointer<vtkChartXY> chart_;
};

} // namespace boldscope::gui
