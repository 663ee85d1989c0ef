#include "report/samples.h"

#include "report/markup.h"

namespace dsv {
namespace {

constexpr size_t kLevelsShown = 3;

// The levels on both sides of the limit, then the harshest, then any.
std::vector<const Json*> telling_cells(const Json& result, const Json& axis) {
  const auto chains = chains_on(result, axis);
  std::vector<std::vector<const Json*>> by_interest(4);
  for (size_t chain = 0; chain < chains.size(); ++chain) {
    const auto& cells = chains[chain];
    const size_t held =
        result.at("critical").at(text(axis, "name")).at(chain).at("safe").at("levels_held");
    by_interest[0].push_back(cells[std::min(held, cells.size() - 1)]);
    by_interest[chains.size() > 1 ? 2 : 1].push_back(cells.at(std::max<size_t>(held, 1) - 1));
    by_interest[1].push_back(cells.back());
    by_interest[3].insert(by_interest[3].end(), cells.begin(), cells.end());
  }
  // Cells lie in one array, so their addresses keep the recipe's order.
  std::set<const Json*> chosen;
  for (const auto& group : by_interest) {
    for (const Json* cell : group) {
      if (chosen.size() < kLevelsShown) chosen.insert(cell);
    }
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

std::string SampleGallery::draw_cell(const Json& cell, const Json& sequence) {
  const std::string label = escape(cell.value("label", "clean"));
  if (!cell.contains("sample") || !cell.contains("picture") ||
      !store_.get(text(cell, "picture"), Store::kPicture)) {
    return fmt::format("<figure><figcaption><b>{}</b>: no picture</figcaption></figure>", label);
  }
  const std::string key = text(cell, "picture");
  used_.insert(key);
  const Json& sample = cell.at("sample");
  std::string boxes;
  for (const char* kind : {"misses", "false", "hits"}) {
    for (const Json& box : sample.at(kind)) {
      boxes +=
          fmt::format(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"/>)", kind,
                      number(box.at(0)), number(box.at(1)), number(box.at(2)), number(box.at(3)));
    }
  }
  return fmt::format(
      R"(<figure><svg viewBox="0 0 1 1" preserveAspectRatio="none" style="aspect-ratio:{}/{}" role="img" )"
      R"(aria-label="{}"><use href="#p{}"/>{}</svg><figcaption><b>{}</b>: {} found, {} missed, {} false</figcaption></figure>)",
      number(sequence, "width"), number(sequence, "height"), label, key, boxes, label,
      sample.at("hits").size(), sample.at("misses").size(), sample.at("false").size());
}

std::string SampleGallery::draw(const Json& results, const Json& sequence, const Json& result) {
  std::string markup;
  for (const Json& axis : results.at("axes")) {
    markup += fmt::format(R"(<div class="together"><h4>{}, {}</h4><div class="samples">)",
                          escape(text(result, "method")), escape(axis_title(axis)));
    markup += draw_cell(result.at("reference"), sequence);
    for (const Json* cell : telling_cells(result, axis)) markup += draw_cell(*cell, sequence);
    markup += "</div></div>\n";
  }
  return markup;
}

std::string SampleGallery::pictures() const {
  std::string markup = R"(<svg class="pictures" aria-hidden="true"><defs>)";
  for (const std::string& key : used_) {
    const std::string jpeg = read_file(store_.attachment(key, Store::kPicture), 16);
    markup += fmt::format(
        R"(<image id="p{}" width="1" height="1" preserveAspectRatio="none" href="data:image/jpeg;base64,{}"/>)"
        "\n",
        key,
        take_string(g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size())));
  }
  return markup + "</defs></svg>\n";
}

}  // namespace dsv
