#include "gui/panels/checks_panel.hpp"

#include "app/workflows/catalogue.hpp"

#include <QTextBrowser>

namespace boldscope::gui {
namespace {

QString linkTag(const Fact& check) {
    const std::string link = check.link.empty() ? "#data" : check.link;
    static const std::map<std::string, std::string> pictures{
        {"#data", "Data"}, {"#quality", "Quality"}, {"#design", "Design"}, {"#course", "Time course"}};
    const std::string words = pictures.contains(link) ? pictures.at(link) : parameterNamed(link).label;
    return QString("<a href='%1' style='color:#6cb2ff; text-decoration:none; white-space:nowrap'>%2&nbsp;›</a>")
        .arg(text(link), text(words));
}

} // namespace

ChecksPanel::ChecksPanel(Session& session, ViewState& view, std::function<void(const QString&)> follow)
    : Panel(session, view, ResultsOnly), page_(new QTextBrowser) {
    page_->setObjectName("checks");
    page_->setOpenLinks(false);
    setLayout(stack(Qt::Vertical, {{page_, 1}}));
    connect(page_, &QTextBrowser::anchorClicked, this,
            [follow = std::move(follow)](const QUrl& url) { follow(url.toString()); });
}

void ChecksPanel::refresh(const Analysis& analysis, const ThresholdedMap& /*shown*/) {
    constexpr std::array colours{"#e3e6ec", "#f5b04a", "#ff7b72"};
    const auto safe = [](const std::string& words) { return text(words).toHtmlEscaped(); };
    QString html;
    for (const Fact& check : checksIn(analysis.provenance.facts)) {
        html += QString("<p style='margin:8px 2px'><b style='color:%1'>%2</b><br>%3<br><span "
                        "style='color:#8d95a3'>%4</span> %5</p>")
                    .arg(colours.at(std::to_underlying(check.urgency)), safe(check.name), safe(check.value),
                         safe(check.source), linkTag(check));
    }
    page_->setHtml(html.isEmpty() ? "<p style='margin:8px 2px; color:#8d95a3'>Nothing stands out.</p>" : html);
}

} // namespace boldscope::gui
