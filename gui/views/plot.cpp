#include "gui/views/plot.hpp"

#include <QLocale>
#include <QMouseEvent>
#include <algorithm>
#include <cmath>
#include <vtkAxis.h>
#include <vtkBrush.h>
#include <vtkChartLegend.h>
#include <vtkChartXY.h>
#include <vtkContextActor.h>
#include <vtkContextScene.h>
#include <vtkDoubleArray.h>
#include <vtkPen.h>
#include <vtkPlotPoints.h>
#include <vtkRenderer.h>
#include <vtkStringArray.h>
#include <vtkTable.h>
#include <vtkTextProperty.h>

namespace boldscope::gui {
namespace {

void styleText(vtkTextProperty& text) {
    text.SetColor(0.68, 0.71, 0.76);
    text.SetFontSize(11);
    text.BoldOff();
}

struct Extent {
    double low = INFINITY;
    double high = -INFINITY;

    void cover(const std::vector<double>& values) {
        for (const double value : values) {
            low = std::fmin(low, value);
            high = std::fmax(high, value);
        }
    }
    void applyTo(vtkAxis& axis, double margin, bool logarithmic) {
        if (!(low < high)) {
            low = std::isfinite(low) ? low : 1;
            high = low + 1;
        }
        const double pad = logarithmic ? 0 : margin * (high - low);
        axis.SetUnscaledRange(low - pad, high + pad);
        axis.SetLogScale(logarithmic);
        if (logarithmic) labelDecades(axis);
    }
    void labelDecades(vtkAxis& axis) const {
        vtkNew<vtkDoubleArray> positions;
        vtkNew<vtkStringArray> labels;
        for (int power = static_cast<int>(std::ceil(std::log10(low))); power <= std::log10(high); ++power) {
            positions->InsertNextValue(power); // a logarithmic axis places its ticks by exponent
            labels->InsertNextValue(
                QLocale(QLocale::English).toString(std::pow(10, power), 'f', std::max(0, -power)).toStdString());
        }
        axis.SetCustomTickPositions(positions, labels);
    }
};

void addLine(vtkChartXY& chart, const Plot::Line& line, float width) {
    vtkNew<vtkTable> table;
    for (const auto* values : {&line.x, &line.y}) {
        vtkNew<vtkDoubleArray> column;
        column->SetName(values == &line.x ? "x" : "y");
        for (const double value : *values) column->InsertNextValue(value);
        table->AddColumn(column);
    }
    vtkPlot& plot = *chart.AddPlot(line.dots ? vtkChart::POINTS : vtkChart::LINE);
    plot.SetInputData(table, 0, 1);
    plot.SetLabel(line.name);
    plot.SetLegendVisibility(!line.name.empty());
    plot.GetPen()->SetColor(line.colour.red(), line.colour.green(), line.colour.blue(), line.colour.alpha());
    plot.SetWidth(width);
    if (line.dots) vtkPlotPoints::SafeDownCast(&plot)->SetMarkerSize(7 * width);
}

} // namespace

QColor seriesColour(std::size_t index) {
    constexpr std::array<QRgb, 8> colours{0x56B4E9, 0xE69F00, 0x2FC39B, 0xCC79A7,
                                          0xF0E442, 0xD55E00, 0x3C8FD9, 0xBBBBBB};
    return colours.at(index % colours.size());
}

Plot::Plot(QWidget* parent) : VtkWidget(parent), chart_(vtkSmartPointer<vtkChartXY>::New()) {
    setMinimumSize(140, 60);
    vtkNew<vtkRenderer> renderer;
    renderer->SetBackground(0x14 / 255.0, 0x16 / 255.0, 0x1A / 255.0);
    vtkNew<vtkContextActor> actor;
    actor->GetScene()->AddItem(chart_);
    actor->GetScene()->SetRenderer(renderer);
    renderer->AddActor(actor);
    addRenderer(renderer);
    chart_->SetHiddenAxisBorder(8);
    for (const int side : {vtkAxis::LEFT, vtkAxis::BOTTOM}) {
        vtkAxis& axis = *chart_->GetAxis(side);
        styleText(*axis.GetLabelProperties());
        styleText(*axis.GetTitleProperties());
        axis.GetPen()->SetColor(84, 90, 102);
        axis.GetGridPen()->SetColor(36, 39, 46);
        axis.SetBehavior(vtkAxis::FIXED);
        axis.SetMargins(14, 5);
        axis.SetTickLabelAlgorithm(vtkAxis::TICK_SIMPLE);
    }
    vtkChartLegend& legend = *chart_->GetLegend();
    styleText(*legend.GetLabelProperties());
    legend.GetBrush()->SetColor(20, 22, 26, 190);
    legend.GetPen()->SetOpacity(0);
    legend.SetPadding(2);
    legend.SetSymbolWidth(12);
}

Plot::~Plot() { stopDrawing(); }

void Plot::display(const Content& content) {
    redraw([this, content, lineWidth = static_cast<float>(devicePixelRatioF())] { fillChart(content, lineWidth); });
}

void Plot::fillChart(const Content& content, float lineWidth) {
    chart_->ClearPlots();
    Extent x;
    Extent y;
    for (const Line& line : content.lines) {
        if (line.x.size() < 2) continue;
        addLine(*chart_, line, lineWidth);
        x.cover(line.x);
        y.cover(line.y);
    }
    x.applyTo(*chart_->GetAxis(vtkAxis::BOTTOM), std::ranges::any_of(content.lines, &Line::dots) ? 0.02 : 0,
              content.logX);
    y.applyTo(*chart_->GetAxis(vtkAxis::LEFT), 0.08, content.logY);
    if (content.marker) addLine(*chart_, {"", {*content.marker, *content.marker}, {y.low, y.high}, Qt::white}, 1);
    chart_->GetAxis(vtkAxis::BOTTOM)->SetTitle(content.xTitle);
    chart_->GetAxis(vtkAxis::LEFT)->SetTitle(content.yTitle);
    chart_->SetShowLegend(content.lines.size() <= mostInLegend &&
                          std::ranges::any_of(content.lines, [](const Line& line) { return !line.name.empty(); }));
    chart_->GetLegend()->SetHorizontalAlignment(content.logX ? vtkChartLegend::LEFT : vtkChartLegend::RIGHT);
    chart_->GetLegend()->SetInline(content.logX);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    ask([this, pixel = event->position().x() * devicePixelRatioF()] {
        vtkAxis& axis = *chart_->GetAxis(vtkAxis::BOTTOM);
        const double share = (pixel - axis.GetPoint1()[0]) / std::max(1.F, axis.GetPoint2()[0] - axis.GetPoint1()[0]);
        const double x = std::lerp(axis.GetMinimum(), axis.GetMaximum(), std::clamp(share, 0.0, 1.0));
        return [this, x] { Q_EMIT clicked(x); };
    });
}

} // namespace boldscope::gui
