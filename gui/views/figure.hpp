#pragma once

#include "app/report/slices.hpp"
#include "gui/model/session.hpp"

#include <QImage>

class QPainter;

// The arrangement and lettering of slices, which the screen and exported figures share.
namespace boldscope::gui {

struct Pane {
    QRect pixels;
    Plane plane;
    Picture picture;
};

struct Figure {
    ViewState::Shot shot;
    std::vector<Pane> panes;
    QRect spare;     ///< where the 3-D view goes, if anywhere
    QRect footer;    ///< for the colour bar and the legend
    double unit = 1; ///< pixels per point of lettering and lines
};

/// For export, the three slices stand in a row and there is no 3-D view.
Figure drawFigure(Backend& backend, const ViewState::Shot& shot, QSize pixels, double unit, bool forExport);
void annotate(QPainter& painter, const Figure& figure);
/// A figure for a paper, as high as its layout needs.
QImage renderFigure(ViewState::Shot shot, int width, int dotsPerInch, bool onWhite);

std::string pngOf(const QImage& image);

/// Shares the picture's memory.
inline QImage imageOf(const Picture& picture) {
    return {reinterpret_cast<const uchar*>(picture.pixels.data()), picture.width, picture.height,
            QImage::Format_RGBA8888};
}

} // namespace boldscope::gui
