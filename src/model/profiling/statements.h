// Numbers the statements and the names of a profile as they come up, and finds the sync that
// belongs together.
#pragma once

#include <map>
#include <unordered_map>

#include "model/profile.h"
#include "model/site.h"

namespace tw::model {

/// Sites that do nothing but sync, and that can only be left out together.
struct SyncGroup {
  std::vector<const Site*> sites;
  std::vector<Profile::StatementIndex> statements;
};

class Statements {
 public:
  /// Sites count from 0 as they come up. Inlining and unrolling make several of one statement.
  using SiteIndex = uint32_t;

  explicit Statements(Profile& profile);

  SiteIndex index_of(const Site& site);
  Profile::StatementIndex statement_of(SiteIndex site) const { return sites_[site].statement; }
  Profile::StatementIndex statement_of(const Site& site) { return statement_of(index_of(site)); }

  /// `name` may be null. Otherwise it outlives this.
  Profile::NameIndex name_of(const char* name);

  void note_run(SiteIndex site, bool is_work);
  /// A set or a signal has served a wait.
  void join(SiteIndex first, SiteIndex second);

  /// With `joins_copies`, the sites of one statement go together, as they do when its author
  /// removes it.
  std::vector<SyncGroup> sync_groups(bool joins_copies);

 private:
  struct Facts {
    const Site* site;
    Profile::StatementIndex statement;
    SiteIndex parent;
    bool works = false;
    bool syncs = false;
  };

  SiteIndex root_of(SiteIndex site);

  Profile& profile_;
  std::vector<Facts> sites_;
  std::unordered_map<const Site*, SiteIndex> site_indices_;
  std::map<std::tuple<std::string, unsigned, unsigned, std::string>, Profile::StatementIndex>
      statement_indices_;
  std::unordered_map<std::string_view, Profile::NameIndex> name_indices_;
};

}  // namespace tw::model
