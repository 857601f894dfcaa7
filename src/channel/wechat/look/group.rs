//! Tells a group by the member count after its title.

use std::sync::LazyLock;

use crate::channel::window::screen::Screen;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::fold;

impl Screen {
    /// Works out from the title as drawn whether this is a group, and takes the count off.
    pub fn tell_group(&mut self) {
        self.group = self.messages.iter().any(|item| item.sender.is_some());
        let drawn = self.title.clone().unwrap_or_default();
        let Some((name, members)) = split_count(&drawn) else { return };
        // The list never shows a count, so a row that has it belongs to someone named that way.
        let listed =
            |name: &str| self.chats.iter().any(|row| row.name.as_deref().is_some_and(|row| fold(row) == fold(name)));
        if self.group || listed(name) || !listed(&drawn) {
            (self.title, self.members, self.group) = (Some(name.to_owned()), Some(members), true);
        }
    }
}

/// Splits one trailing member count off a title.
pub fn split_count(title: &str) -> Option<(&str, u32)> {
    static COUNT: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^(.*?)\s*[(（]\s*([0-9]{1,4})\s*[)）]$"));
    let parts = COUNT.captures(title)?;
    Some((parts.get(1)?.as_str(), parts[2].parse().ok()?)).filter(|(name, _)| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::split_count;

    #[test]
    fn only_one_trailing_count_is_split_off() {
        assert_eq!(split_count("家(7)"), Some(("家", 7)));
        assert_eq!(split_count("家 （8）"), Some(("家", 8)));
        assert_eq!(split_count("三年(2)(41)"), Some(("三年(2)", 41)));
        assert_eq!(split_count("三年(2)班"), None);
        assert_eq!(split_count("(7)"), None);
    }
}
