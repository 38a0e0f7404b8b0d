#include <common/json_input.hpp>
#include <dg/case.hpp>
#include <dg/members.hpp>
#include <trowel/dg/tree.hpp>

#include <cmath>
#include <cstring>
#include <fstream>
#include <set>

namespace trowel::dg_program {
namespace {
constexpr char const* built_in = R"({"cases": [{
  "id": "adaptive_blast", "dim": 2, "equations": "euler", "gamma": 1.4, "initial_condition": "blast_wave",
  "domain_min": [-2, -2], "domain_max": [2, 2], "boundary": "wall", "initial_level": 4, "degree": 3,
  "surface_flux": "llf", "volume_integral": "shock_capturing", "volume_flux": "ranocha", "fv_flux": "llf",
  "adaptation": {"interval": 2, "min_level": 3, "max_level": 6, "refine_above": 0.01, "coarsen_below": 0.001},
  "cfl": 0.5, "end_time": 1.2}]})";

constexpr char const* integrator = "carpenter_kennedy_2n54";

// clang-format off
Names const defining_keys{
    "dim", "equations", "gamma", "velocity", "domain_min", "domain_max", "boundary", "initial_level",
    "refinement_boxes", "adaptation", "degree", "initial_condition", "source_term", "surface_flux",
    "volume_integral", "volume_flux", "fv_flux", "indicator_variable", "alpha_max", "alpha_min", "alpha_smooth",
    "keep_physical", "time_integrator", "cfl"};
Names const other_keys{
    "id", "end_time", "max_steps", "variables", "expected_l2", "expected_linf", "atol", "rtol", "upstream_file",
    "upstream_test", "n_elements", "n_mortars", "n_steps", "first_dt", "final_time"};
// clang-format on

template <std::size_t Count>
Names first(std::array<char const*, Count> const& names, std::size_t count = Count) {
  return {names.begin(), names.begin() + count};
}

Point point(Members const& in, char const* key, int dimension) {
  Point x{};
  std::copy_n(in.list<double>(key, dimension).begin(), dimension, x.begin());
  return x;
}

void read_physics(Members const& in, Case& out) {
  out.dimension = in.integer("dim", 1, 3);
  out.is_euler = in.choice("equations", {"advection", "euler"}) == 1;
  out.variables = {out.is_euler ? "rho" : "scalar"};
  if (out.is_euler) {
    out.gamma = in.real("gamma");
    in.require(out.gamma > 1, "gamma", "a number above 1");
    for (int k = 1; k <= out.dimension; ++k) out.variables.push_back(fmt::format("rho_v{}", k));
    out.variables.emplace_back("rho_e");
  } else {
    out.velocity = point(in, "velocity", out.dimension);
  }

  out.start = in.choice<Start>("initial_condition", {"sine_wave", "manufactured", "weak_blast_wave",
                                                     "blast_wave", "vortex", "blob", "taylor_green"});
  Names fitting{"manufactured", "weak_blast_wave", "blast_wave"};
  if (out.dimension == 2) fitting.insert(fitting.end(), {"vortex", "blob"});
  if (out.dimension == 3) fitting.emplace_back("taylor_green");
  in.choice("initial_condition", out.is_euler ? fitting : Names{"sine_wave"});

  out.has_source = in.has("source_term");
  if (out.has_source) in.choice("source_term", {"manufactured"});
  in.require(out.is_euler || !out.has_source, "source_term", "null for advection");
  out.boundary = in.choice<Boundary>(
      "boundary", out.is_euler ? Names{"periodic", "dirichlet", "wall"} : Names{"periodic", "dirichlet"});
}

void read_mesh(Members const& in, int ranks, Case& out) {
  out.lower = point(in, "domain_min", out.dimension);
  Point const upper = point(in, "domain_max", out.dimension);
  out.edge = upper[0] - out.lower[0];
  for (int k = 0; k < out.dimension; ++k) {
    // Far from the origin, a length has the rounding of the corners.
    double const slack = 1e-12 * out.edge + 0x1p-51 * (std::abs(upper[0]) + std::abs(upper[k]));
    in.require(out.edge > 0 && std::abs(upper[k] - out.lower[k] - out.edge) <= slack, "domain_max",
               "a corner above domain_min by the same length along each axis");
  }
  out.initial_level = in.integer(
      "initial_level", 0, std::min(std::ilogb(1.0 * dg::Tree::max_elements * ranks) / out.dimension, 29));
  for (Members const& box : in.objects("refinement_boxes", {"min", "max"})) {
    out.boxes.push_back({point(box, "min", out.dimension), point(box, "max", out.dimension)});
    auto const& [low, high] = out.boxes.back();
    for (int k = 0; k < out.dimension; ++k) box.require(low[k] <= high[k], "max", "a corner above min");
  }
  if (in.has("adaptation")) {
    Members const rule =
        in.object("adaptation", {"interval", "min_level", "max_level", "refine_above", "coarsen_below"});
    int const deepest = out.dimension == 3 ? 19 : 29, min_level = rule.integer("min_level", 0, deepest);
    out.adaptation = {rule.integer("interval", 1), min_level, rule.integer("max_level", min_level, deepest),
                      rule.real("refine_above"), rule.real("coarsen_below")};
    rule.require(rule.real("coarsen_below") <= rule.real("refine_above"), "coarsen_below",
                 "at most refine_above");
  }
}

void read_scheme(Members const& in, Case& out) {
  dg::Scheme& scheme = out.scheme;
  Names const fluxes =
      first(dg::flux_names, static_cast<int>(out.is_euler ? dg::Flux::own : dg::Flux::ranocha));
  Names symmetric = fluxes;
  symmetric.erase(symmetric.begin() + static_cast<int>(dg::Flux::llf),
                  symmetric.begin() + static_cast<int>(dg::Flux::ranocha));

  scheme.degree = in.integer("degree", 1, dg::Scheme::max_degree);
  scheme.surface_flux = in.choice<dg::Flux>("surface_flux", fluxes);
  scheme.volume_integral = in.choice<dg::VolumeIntegral>("volume_integral", first(dg::volume_integral_names));
  if (in.has("volume_flux") || scheme.volume_integral != dg::VolumeIntegral::weak_form) {
    in.choice("volume_flux", symmetric);
    scheme.volume_flux = in.choice<dg::Flux>("volume_flux", fluxes);
  }
  if (in.has("fv_flux") || scheme.volume_integral == dg::VolumeIntegral::shock_capturing) {
    scheme.subcell_flux = in.choice<dg::Flux>("fv_flux", fluxes);
  }

  auto const share = [&](char const* key, double& value) {
    if (in.has(key)) value = in.real(key);
    in.require(0 <= value && value <= 1, key, "a number from 0 to 1");
  };
  share("alpha_max", scheme.indicator.alpha_max);
  share("alpha_min", scheme.indicator.alpha_min);
  if (in.has("alpha_smooth")) scheme.indicator.smooth = in.flag("alpha_smooth");
  if (in.has("keep_physical")) scheme.keep_physical = in.flag("keep_physical");
  if (in.has("indicator_variable")) {
    scheme.indicator.variable =
        in.choice<dg::IndicatorVariable>("indicator_variable", first(dg::indicator_variable_names));
  }
}

void read_run(Members const& in, Case& out) {
  if (in.has("time_integrator")) in.choice("time_integrator", {integrator});
  out.cfl = in.real("cfl");
  in.require(out.cfl > 0, "cfl", "a positive number");
  out.end_time = in.real("end_time");
  in.require(out.end_time >= 0, "end_time", "a number from 0");
  if (in.has("max_steps")) out.max_steps = in.integer("max_steps", 0);

  std::size_t const count = out.variables.size();
  if (in.has("variables")) out.variables = in.list<std::string>("variables", count);
  std::set<std::string> taken{"", out.is_euler ? "pressure" : ""};
  for (std::string const& name : out.variables) {
    bool const is_text = std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; });
    in.require(is_text && taken.insert(name).second, "variables",
               "distinct names without control characters; a gas's pressure has that name already");
  }
  if (in.has("expected_l2")) out.expected_l2 = in.list<double>("expected_l2", count);
  if (in.has("expected_linf")) out.expected_linf = in.list<double>("expected_linf", count);
  out.atol = in.has("atol") ? in.real("atol") : 1e-12;
  out.rtol = in.has("rtol") ? in.real("rtol") : 1e-11;
  in.require(out.atol >= 0, "atol", "a number from 0");
  in.require(out.rtol >= 0, "rtol", "a number from 0");
}

Case read_case(nlohmann::json const& object, std::string const& file, std::string const& id, int ranks) {
  Names keys = defining_keys;
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  Members const in(object, fmt::format("{}: case '{}'", file, id), keys);
  in.require(!in.has("id") || object["id"].is_string(), "id", "a name");
  Case out;
  out.id = id;
  read_physics(in, out);
  read_mesh(in, ranks, out);
  read_scheme(in, out);
  read_run(in, out);
  nlohmann::json definition;
  for (std::string const& key : defining_keys) {
    if (in.has(key.c_str())) definition[key] = object[key];
  }
  out.definition = definition.dump();
  return out;
}

nlohmann::json parse_file(std::string const& path) {
  if (path.empty()) return nlohmann::json::parse(built_in);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return examples::parse_json(path, file);
}

/// A defining key's value; where it is absent, the default.
nlohmann::json setting(nlohmann::json const& definition, std::string const& key) {
  auto const indicator = dg::Scheme().indicator;
  nlohmann::json const defaults{
      {"refinement_boxes", nlohmann::json::array()},
      {"indicator_variable", dg::indicator_variable_names.at(static_cast<int>(indicator.variable))},
      {"alpha_max", indicator.alpha_max},
      {"alpha_min", indicator.alpha_min},
      {"alpha_smooth", indicator.smooth},
      {"time_integrator", integrator}};
  return definition.value(key, defaults.value(key, nlohmann::json()));
}
}  // namespace

void check_restart(Case const& problem, std::string const& path, std::string const& definition) {
  auto const wanted = nlohmann::json::parse(problem.definition),
             saved = nlohmann::json::parse(definition, nullptr, false);
  if (!saved.is_object()) throw Error(path + " was not written by trowel-dg");
  for (std::string const& key : defining_keys) {
    // These two are how a run gets past the place where it stopped.
    if (key == "cfl" || key == "keep_physical") continue;
    nlohmann::json const here = setting(wanted, key), there = setting(saved, key);
    if (here == there) continue;
    throw Error(fmt::format("{} is not of the case '{}': its '{}' is {}, not {}", path, problem.id, key,
                            there.dump(), here.dump()));
  }
}

std::vector<Case> read_cases(std::string const& path, std::string const& id, int ranks) {
  nlohmann::json const document = parse_file(path);
  std::string const file = path.empty() ? "the built-in problem" : path;
  Members const top(document, file, {"source", "cases"});
  top.require(top.has("cases") && document["cases"].is_array() && !document["cases"].empty(), "cases",
              "a list of cases");

  Names ids;
  std::vector<Case> cases;
  for (nlohmann::json const& object : document["cases"]) {
    bool const is_named = object.contains("id") && object["id"].is_string();
    std::string const name = is_named ? object["id"].get<std::string>() : std::to_string(ids.size() + 1);
    if (std::find(ids.begin(), ids.end(), name) != ids.end())
      throw top.fault(fmt::format("two cases have the id '{}'", name));
    ids.push_back(name);
    if (id.empty() || id == name) cases.push_back(read_case(object, file, name, ranks));
  }
  if (cases.empty()) throw top.fault(fmt::format("there is no case '{}'; valid: {}", id, listed(ids)));
  return cases;
}
}  // namespace trowel::dg_program
