#include "model/profiling/statements.h"

#include <cctype>

namespace tw::model {
namespace {

/// A queue's calls may issue nothing but flags too. A kernel cannot do without those calls.
bool is_only_for_sync(const Site& site) {
  std::string name = site.name;
  for (char& each : name) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  constexpr std::string_view words[] = {"flag", "barrier", "sync", "event", "intra_block"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

}  // namespace

Statements::Statements(Profile& profile) : profile_(profile) { name_of(""); }

Statements::SiteIndex Statements::index_of(const Site& site) {
  const auto [known, is_new] = site_indices_.try_emplace(&site, sites_.size());
  if (!is_new) return known->second;
  const Location& at = site.location;
  const auto [statement, is_first] = statement_indices_.try_emplace(
      {at.file, at.line, at.column, site.name}, profile_.statements.size());
  if (is_first) profile_.statements.push_back({at, site.name});
  sites_.push_back({&site, statement->second, known->second});
  return known->second;
}

Profile::NameIndex Statements::name_of(const char* name) {
  if (name == nullptr) return 0;
  const auto [known, is_new] = name_indices_.try_emplace(name, profile_.names.size());
  if (is_new) profile_.names.emplace_back(name);
  return known->second;
}

void Statements::note_run(SiteIndex site, bool is_work) {
  (is_work ? sites_[site].works : sites_[site].syncs) = true;
}

Statements::SiteIndex Statements::root_of(SiteIndex site) {
  while (sites_[site].parent != site)
    site = sites_[site].parent = sites_[sites_[site].parent].parent;
  return site;
}

void Statements::join(SiteIndex first, SiteIndex second) {
  const SiteIndex one = root_of(first);
  const SiteIndex other = root_of(second);
  sites_[std::max(one, other)].parent = std::min(one, other);
}

std::vector<SyncGroup> Statements::sync_groups(bool joins_copies) {
  std::map<Profile::StatementIndex, SiteIndex> first_copies;
  for (SiteIndex site = 0; joins_copies && site < sites_.size(); ++site) {
    join(site, first_copies.try_emplace(statement_of(site), site).first->second);
  }
  std::map<SiteIndex, std::vector<const Facts*>> members;
  for (SiteIndex site = 0; site < sites_.size(); ++site) {
    members[root_of(site)].push_back(&sites_[site]);
  }
  std::vector<SyncGroup> groups;
  for (const auto& [root, sites] : members) {
    const auto can_go = [](const Facts* facts) {
      return facts->syncs && !facts->works && is_only_for_sync(*facts->site);
    };
    if (!std::ranges::all_of(sites, can_go)) continue;
    SyncGroup& group = groups.emplace_back();
    for (const Facts* facts : sites) {
      group.sites.push_back(facts->site);
      if (std::ranges::count(group.statements, facts->statement) == 0) {
        group.statements.push_back(facts->statement);
      }
    }
  }
  return groups;
}

}  // namespace tw::model
