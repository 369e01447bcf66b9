#include "native/destination_names.h"

#include <map>

#include "native/call_text.h"

namespace tw::native {

using model::Profile;

void name_destinations(Profile& profile) {
  const auto role = std::ranges::find(profile.names, "dst") - profile.names.begin();
  std::map<std::string, Profile::NameIndex> added;
  std::map<Profile::StatementIndex, Profile::NameIndex> names;
  if (role == std::ssize(profile.names)) return;
  const auto rename = [&](auto& item) {
    if (item.name != role) return;
    const auto [known, is_new] = names.try_emplace(item.statement, item.name);
    if (is_new) {
      const Profile::Statement& statement = profile.statements[item.statement];
      const std::string text = argument_text({statement.location, statement.name}, 0);
      if (text.empty()) return;
      const auto [name, is_first] = added.try_emplace(text, profile.names.size());
      if (is_first) profile.names.push_back(text);
      known->second = name->second;
    }
    item.name = known->second;
  };
  std::ranges::for_each(profile.touches, rename);
  std::ranges::for_each(profile.stays, rename);
  for (std::vector<Profile::Mark>& marks : profile.marks) std::ranges::for_each(marks, rename);
}

}  // namespace tw::native
