#include "gui/views/figure.hpp"

#include "compute/core/parallel.hpp"

#include <QBuffer>
#include <QPainter>

namespace boldscope::gui {
namespace {

constexpr int footerPoints = 44;
constexpr int lightboxTiles = 20;
constexpr double letterMarginMm = 14;

Eigen::Vector2d roomFor(const Scene& scene, int axis) {
    return Plane::extentOf(scene.brain, axis).array() + letterMarginMm;
}

std::vector<Pane> lightboxPanes(Backend& backend, const Scene& scene, int axis, const QRect& area) {
    const Eigen::Vector2d extent = Plane::extentOf(scene.brain, axis);
    const auto scaleWith = [&](Index columns) {
        return std::max(extent.x() * static_cast<double>(columns) / area.width(),
                        extent.y() * static_cast<double>(divideUp(lightboxTiles, columns)) / area.height());
    };
    const int columns = std::ranges::min(std::array{2, 4, 5, 7, 10}, {}, scaleWith);
    const int rows = static_cast<int>(divideUp(lightboxTiles, columns));
    std::vector<Pane> panes;
    for (Tile& tile : drawLightbox(backend, scene, axis, columns * rows, scaleWith(columns))) {
        const int index = static_cast<int>(panes.size());
        const QSize size(tile.picture.width, tile.picture.height);
        const QPoint corner((area.width() - columns * size.width()) / 2 + index % columns * size.width(),
                            (area.height() - rows * size.height()) / 2 + index / columns * size.height());
        panes.push_back({{corner, size}, tile.plane, std::move(tile.picture)});
    }
    return panes;
}

/// Each view gets room in proportion to the brain, so that all share one scale.
std::vector<std::pair<int, QRect>> sliceRooms(const Scene& scene, const ViewState::Framing& framing, const QRect& area,
                                              bool inRow, QRect& spare) {
    if (framing.layout == Layout::OneSlice) return {{framing.axis, area}};
    const double front = roomFor(scene, 0).x();
    const double across = roomFor(scene, 1).x();
    if (inRow) {
        const int first = qRound(area.width() * front / (front + 2 * across));
        const int other = (area.width() - first) / 2;
        return {{0, {0, 0, first, area.height()}},
                {1, {first, 0, other, area.height()}},
                {2, {first + other, 0, other, area.height()}}};
    }
    const int left = area.width() / 2;
    const int top = qRound(area.height() * std::max(0.2, roomFor(scene, 0).y() / (roomFor(scene, 0).y() + front)));
    spare = {left, top, area.width() - left, area.height() - top};
    return {{0, {0, 0, left, top}}, {1, {left, 0, area.width() - left, top}}, {2, {0, top, left, area.height() - top}}};
}

QString signedText(double value, int digits) { return QString::number(value + 0.0, 'g', digits).replace('-', u'−'); }

void annotatePane(QPainter& painter, const Pane& pane, const ViewState::Shot& shot, double unit, bool lettered) {
    const Scene& scene = shot.scene;
    const Layout layout = shot.framing.layout;
    const QRectF inner = QRectF(pane.pixels).adjusted(6 * unit, 3 * unit, -6 * unit, -3 * unit);
    painter.setClipRect(pane.pixels);
    // On a plate, since the anatomy behind may be of any brightness.
    const auto write = [&](Qt::Alignment edge, const QString& words) {
        const auto [red, green, blue, alpha] = scene.background;
        painter.fillRect(painter.boundingRect(inner, static_cast<int>(edge), words).adjusted(-2 * unit, 0, 2 * unit, 0),
                         QColor(red, green, blue, 160));
        painter.drawText(inner, static_cast<int>(edge), words);
    };
    if (scene.space.isOriented() && lettered) {
        const auto letters = pane.plane.edgeLetters();
        const std::array<Qt::Alignment, 4> edges{Qt::AlignLeft | Qt::AlignVCenter, Qt::AlignRight | Qt::AlignVCenter,
                                                 Qt::AlignTop | Qt::AlignHCenter, Qt::AlignBottom | Qt::AlignHCenter};
        for (std::size_t i = 0; i < (layout == Layout::Lightbox ? 2 : 4); ++i)
            write(edges.at(i), QString(letters.at(i)));
    }
    const QString position = signedText(std::round(pane.plane.centre[pane.plane.axis]), 4);
    if (layout != Layout::GlassBrain)
        write(Qt::AlignLeft | Qt::AlignTop,
              layout == Layout::Lightbox ? position : QString("%1 = %2").arg("xyz"[pane.plane.axis]).arg(position));
    if (shot.framing.crosshair && layout != Layout::Lightbox) {
        const Eigen::Vector2d at = pane.plane.pixelOf(shot.cursor);
        const QPointF centre = pane.pixels.topLeft() + QPointF(std::floor(at.x()) + 0.5, std::floor(at.y()) + 0.5);
        painter.save();
        painter.setPen(QPen(QColor(70, 220, 170, 150), unit));
        painter.setClipRect(inner.adjusted(12 * unit, 15 * unit, -12 * unit, -15 * unit));
        for (const QPointF arm : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
            painter.drawLine(centre + arm * 7 * unit, centre + arm * 1e4);
        painter.restore();
    }
    painter.setClipping(false);
}

/// Returns where it begins.
double drawColourBar(QPainter& painter, const QRectF& row, const Overlay& overlay, const OverlayStyle& style,
                     double unit) {
    double right = row.right();
    const auto label = [&](const QString& words, double gap) {
        right -= painter.fontMetrics().horizontalAdvance(words);
        painter.drawText(QRectF(right, row.top(), row.width(), row.height()), Qt::AlignVCenter, words);
        right -= gap * unit;
    };
    const auto bars = overlay.colourBars(style);
    for (auto bar = bars.rbegin(); bar != bars.rend(); ++bar) {
        label(signedText(bar->to, 3), 4);
        right -= 70 * unit;
        painter.drawImage(QRectF(right, row.center().y() - 5 * unit, 70 * unit, 10 * unit), imageOf(bar->colours));
        right -= 4 * unit;
        label(signedText(bar->from, 3), 12);
    }
    label(text(overlay.scale(style).label), 12);
    return right;
}

} // namespace

Figure drawFigure(Backend& backend, const ViewState::Shot& shot, QSize pixels, double unit, bool forExport) {
    const Scene& scene = shot.scene;
    const QRect area(0, 0, pixels.width(), pixels.height() - qRound(footerPoints * unit));
    Figure figure{
        .shot = shot, .footer = {0, area.height(), area.width(), pixels.height() - area.height()}, .unit = unit};
    const ViewState::Framing& framing = shot.framing;
    if (scene.layers.empty() || scene.brain.isEmpty() || area.width() < 40 || area.height() < 40) return figure;
    if (framing.layout == Layout::Lightbox) {
        figure.panes = lightboxPanes(backend, scene, framing.axis, area);
        return figure;
    }
    const auto rooms = sliceRooms(scene, framing, area, forExport, figure.spare);
    double mmPerPixel = 0;
    for (const auto& [axis, room] : rooms)
        mmPerPixel =
            std::max({mmPerPixel, roomFor(scene, axis).x() / room.width(), roomFor(scene, axis).y() / room.height()});
    for (const auto& [axis, room] : rooms) {
        Point centre = scene.brain.center() + framing.pan;
        centre[axis] = shot.cursor[axis];
        const Plane plane(axis, centre, mmPerPixel / framing.zoom, room.width(), room.height(), scene.radiological);
        figure.panes.push_back({room, plane});
    }
    const auto draw = framing.layout == Layout::GlassBrain && scene.overlay ? drawProjection : drawSlice;
    parallelFor(std::ssize(rooms), [&](Index i) { figure.panes[i].picture = draw(scene, figure.panes[i].plane); });
    return figure;
}

void annotate(QPainter& painter, const Figure& figure) {
    const ViewState::Shot& shot = figure.shot;
    const Scene& scene = shot.scene;
    const bool onBlack = scene.background == Colour{};
    QFont font = painter.font();
    font.setPixelSize(qRound(12 * figure.unit));
    painter.setFont(font);
    painter.setPen(onBlack ? QColor(190, 197, 208) : QColor(30, 32, 37));
    for (const Pane& pane : figure.panes) {
        annotatePane(painter, pane, shot, figure.unit,
                     shot.framing.layout != Layout::Lightbox || &pane == figure.panes.data());
    }
    QRectF row = QRectF(figure.footer)
                     .adjusted(8 * figure.unit, 2 * figure.unit, -8 * figure.unit, -figure.footer.height() / 2.0);
    const auto write = [&](const QString& words, const QRectF& where) {
        painter.drawText(where, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(words, Qt::ElideRight, static_cast<int>(where.width())));
    };
    const QString unknown = scene.space.isOriented() ? "" : "orientation unknown";
    write(scene.overlay ? text(scene.overlay->legend) + (scene.space.isOriented() ? "" : "; ") + unknown : unknown,
          row.translated(0, row.height() - 2 * figure.unit));
    if (scene.overlay) row.setRight(drawColourBar(painter, row, *scene.overlay, scene.style, figure.unit));
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(onBlack ? Qt::white : Qt::black);
    write(shot.title, row);
}

std::string pngOf(const QImage& image) {
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data().toStdString();
}

QImage renderFigure(ViewState::Shot shot, int width, int dotsPerInch, bool onWhite) {
    Scene& scene = shot.scene;
    scene.background = onWhite ? Colour{255, 255, 255} : Colour{};
    const Layout layout = shot.framing.layout;
    const Eigen::Vector2d one = layout == Layout::Lightbox ? Plane::extentOf(scene.brain, shot.framing.axis)
                                                           : roomFor(scene, shot.framing.axis);
    double aspect =
        std::max(roomFor(scene, 2).y(), roomFor(scene, 0).y()) / (roomFor(scene, 0).x() + 2 * roomFor(scene, 1).x());
    if (layout == Layout::OneSlice || layout == Layout::Lightbox)
        aspect = std::min(one.y() / one.x(), 2.0) * (layout == Layout::Lightbox ? 3.0 / 7 : 1);
    const double unit = width / (layout == Layout::OneSlice ? 560.0 : 760.0);
    QImage image(width, qRound(width * aspect + footerPoints * unit), QImage::Format_RGB32);
    image.fill(onWhite ? Qt::white : Qt::black);
    const Figure figure = drawFigure(*makeCpuBackend(), shot, image.size(), unit, true);
    QPainter painter(&image);
    for (const Pane& pane : figure.panes) painter.drawImage(pane.pixels.topLeft(), imageOf(pane.picture));
    annotate(painter, figure);
    painter.end();
    image.setDotsPerMeterX(qRound(dotsPerInch / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

} // namespace boldscope::gui
