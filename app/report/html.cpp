#include "app/report/html.hpp"

#include "app/io/confounds.hpp"
#include "app/report/manifest.hpp"
#include "app/report/matrices.hpp"
#include "app/report/methods_paragraph.hpp"
#include "app/report/slices.hpp"
#include "app/report/tables.hpp"
#include "app/study/labels.hpp"
#include "app/workflows/anatomy.hpp"
#include "app/workflows/catalogue.hpp"
#include "app/workflows/modelled_series.hpp"
#include "compute/core/parallel.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

constexpr std::string_view reportStyle =
#include "report_style.inc"
    ;
constexpr std::size_t listedClusters = 30;
constexpr int lightboxSlices = 16;

std::string escaped(std::string text) {
    for (const auto& [from, to] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
        boost::replace_all(text, from, to);
    return text;
}

std::string element(const char* tag, const std::string& text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string heading(const char* anchor, const char* text) {
    return fmt::format("<h2 id=\"{}\">{}</h2>\n", anchor, text);
}

std::string imageTag(const Picture& picture, const std::string& attributes) {
    using namespace boost::archive::iterators;
    using Base64 = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
    const std::string png = encodePng(picture);
    return fmt::format(R"(<img {} src="data:image/png;base64,{}{}">)", attributes,
                       std::string(Base64(png.begin()), Base64(png.end())), std::string((3 - png.size() % 3) % 3, '='));
}

std::string tableTag(const TextTable& rows) {
    std::string html = "<table>\n";
    for (const auto& row : rows) {
        html += "<tr>";
        for (const std::string& cell : row)
            html += element(&row == rows.data() ? "th" : "td", cell == "n/a" ? "" : cell);
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

std::string lightboxTag(const Scene& scene, int axis, int count) {
    // A back end of its own, since the maps are drawn side by side.
    const auto tiles = drawLightbox(*makeCpuBackend(1), scene, axis, count,
                                    Plane::extentOf(scene.brain, axis).maxCoeff() / (count > 8 ? 200 : 280));
    std::vector<std::string> figures(tiles.size());
    parallelFor(std::ssize(tiles), [&](Index i) {
        const auto& [plane, picture] = tiles[i];
        figures[i] = fmt::format("<figure>{}<figcaption>{} = {:.0f}</figcaption></figure>",
                                 imageTag(picture, R"(alt="slice")"), "xyz"[axis], plane.centre[axis] + 0.0);
    });
    return fmt::format("<div class=\"slices\">{}</div>\n", fmt::join(figures, ""));
}

std::string colourBarTag(const Overlay& overlay) {
    std::string html = R"(<p class="bar">)" + escaped(overlay.colourScale.label);
    for (const auto& [from, to, colours] : overlay.colourBars({}))
        html += fmt::format("<span>{:.1f} {} {:.1f}</span>", from, imageTag(colours, R"(alt="colour bar")"), to);
    return html + "</p>\n";
}

std::string mapSection(const Analysis& analysis, const ThresholdedMap& result) {
    const Scene scene = sceneOf(analysis, result);
    const std::size_t clusters = result.thresholded->clusters.size();
    std::string html =
        element("h2", result.title()) +
        element("p", result.thresholded->legend + (scene.space.isOriented() ? ". The subject's left is on the left."
                                                                            : ". Left and right are unknown.")) +
        lightboxTag(scene, 2, result.domain->geometry.shape.z > 1 ? lightboxSlices : 1);
    if (clusters == 0) return html;
    html += colourBarTag(*scene.overlay) + tableTag(shortClusterTable(result, listedClusters));
    return clusters > listedClusters ? html + element("p", fmt::format("The cluster file lists all {}.", clusters))
                                     : html;
}

std::string lineChart(const std::string& title, const Matrix& columns) {
    const double low = std::min(columns.minCoeff(), 0.0);
    const double high = std::max(columns.maxCoeff(), low + 1e-9);
    std::string html = element("h3", fmt::format("{} ({:.3g} to {:.3g})", title, low, high)) +
                       fmt::format(R"(<svg viewBox="0 -2 {} 104" preserveAspectRatio="none">)", columns.rows() - 1);
    for (const auto column : columns.colwise()) {
        html += R"(<polyline points=")";
        for (Index scan = 0; scan < column.size(); ++scan)
            html += fmt::format("{},{:.1f} ", scan, 100 * (high - column[scan]) / (high - low));
        html += R"("/>)";
    }
    return html + "</svg>\n";
}

std::string qualitySection(const PreparedRuns& runs) {
    std::string html = heading("quality", "Quality");
    for (std::size_t run = 0; run < runs.count(); ++run) {
        const RunConfounds& confounds = runs.confounds[run];
        const Quality& quality = runs.quality[run];
        html += element("p", runs.inputs->runs[run].name());
        if (confounds.motion.size() > 0)
            html += lineChart("Shifts along x, y and z, mm", confounds.motion.leftCols(3)) +
                    lineChart("Turns about x, y and z, degrees", confounds.motion.rightCols(3) * 180 / M_PI);
        if (confounds.displacement.size() > 0) html += lineChart("Framewise displacement, mm", confounds.displacement);
        html += lineChart("DVARS", Vector::Map(quality.signals.dvars.data(), runs.selections[run].scans)) +
                imageTag(carpetPicture({quality}), R"(class="carpet" alt="carpet plot")");
    }
    return html;
}

std::string designSection(const Design& design) {
    std::string names;
    for (const std::string& name : design.names) names += element("span", name);
    return heading("design", "Design") + R"(<div class="design"><div>)" + names + "</div>" +
           imageTag(designPicture(design), R"(alt="design matrix")") + "</div>\n";
}

std::string registrationSection(const Anatomy& anatomy) {
    std::string html;
    for (const RegistrationCheck& check : anatomy.checks) {
        const Scene scene = sceneOf(check);
        html += element("h2", titleOf(check.link)) +
                element("p", fmt::format("The first image, under the {}contours of the second: {}.",
                                         check.whiteMatter.image ? "white-matter " : "", figuresOf(check.match))) +
                lightboxTag(scene, 2, 4) + lightboxTag(scene, 0, 4);
    }
    return html;
}

std::string checksSection(const Facts& facts) {
    constexpr std::array classes{"note", "look", "grave"};
    std::string items;
    for (const Fact& check : checksIn(facts)) {
        std::string link = R"(<a href="#data">data</a>)";
        if (check.link == "#quality" || check.link == "#design")
            link = fmt::format(R"(<a href="{}">{}</a>)", check.link, check.link.substr(1));
        else if (!check.link.empty() && check.link[0] != '#')
            link = fmt::format(R"(<a href="#methods">--{}</a>)", check.link);
        items += fmt::format("<li class=\"{}\"><b>{}</b>: {} ({}). See {}.</li>\n",
                             classes.at(std::to_underlying(check.urgency)), escaped(check.name), escaped(check.value),
                             escaped(check.source), link);
    }
    return heading("checks", "Checks") +
           (items.empty() ? element("p", "Nothing stands out.") : "<ul>" + items + "</ul>\n");
}

/// Reports are passed around, and a path may hold the name of a user or a patient. So files go by their names, with
/// only as many folders as tell them apart.
class ShortPaths {
public:
    explicit ShortPaths(const Analysis& analysis) : files_(inputFilesOf(analysis)) {}

    Settings in(Settings settings) const {
        forEachPath(settings, [&](std::string& path) { path = shortNameOf(path, files_); });
        return settings;
    }

    Facts in(Facts facts) const {
        for (Fact& fact : facts) {
            for (std::string* words : {&fact.value, &fact.source}) {
                for (const Path& file : files_) {
                    if (words->contains(file.native()))
                        boost::replace_all(*words, file.native(), shortNameOf(file, files_).native());
                }
            }
        }
        return facts;
    }

private:
    std::vector<Path> files_;
};

} // namespace

std::string formatReport(const Analysis& analysis) {
    std::vector<std::string> maps(analysis.maps.size());
    parallelFor(std::ssize(maps), [&](Index i) { maps[i] = mapSection(analysis, analysis.maps[i]); });
    const ShortPaths shortened(analysis);
    const Facts noted = shortened.in(analysis.provenance.facts);
    std::string body =
        element("h1", analysis.inputs->stem) + checksSection(noted) + fmt::to_string(fmt::join(maps, ""));
    const std::string methods = methodsParagraph(analysis);
    body += heading("methods", "Methods") + element("p", methods);
    for (const std::string& reference : referencesIn(methods)) body += element("cite", reference);
    body += element("pre", commandLineOf(shortened.in(analysis.settings), "results"));
    if (const auto* anatomy = analysis.part<Anatomy>()) body += registrationSection(*anatomy);
    if (const auto* modelled = analysis.part<ModelledSeries>()) body += designSection(modelled->designs->runs[0]);
    if (const auto* runs = analysis.part<PreparedRuns>()) body += qualitySection(*runs);
    TextTable facts{{"", "Value", "From"}};
    for (const Fact& fact : noted) facts.push_back({(fact.warning ? "⚠ " : "") + fact.name, fact.value, fact.source});

    body += heading("data", "Data") + tableTag(facts) + element("h2", "Timings on " + analysis.provenance.backend) +
            tableTag(timingTable(analysis.provenance));
    return fmt::format("<!DOCTYPE html>\n<html lang=\"en\"><head><meta "
                       "charset=\"utf-8\">{}<style>{}</style></head><body>\n{}</body></html>\n",
                       element("title", analysis.inputs->stem + " – Boldscope"), reportStyle, body);
}

} // namespace boldscope
