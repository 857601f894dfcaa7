//! Lays out the search field, the chat list and search results.

use super::client::Chat;
use super::look::{GREEN, Generation, RED, WHITE};
use super::scene::{Sheet, Target, as_read};
use crate::channel::window::screen::{Row, SearchResult, Section, State};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;

impl Sheet<'_> {
    pub fn sidebar(&mut self, area: Rect, header_bottom: i32) {
        let (look, client) = (self.look, self.client);
        self.fill(area, 0, self.palette.list);
        let field =
            Rect::sized(area.left + look.px(12), header_bottom - look.px(38), area.width() - look.px(60), look.px(26));
        self.fill(field, look.px(4), self.palette.field);
        self.icon(field.left + look.px(7), field.centre().y, 11, self.palette.secondary);
        self.icon(field.right + look.px(14), field.centre().y, 18, self.palette.secondary);
        let query =
            client.search.as_deref().map(|query| client.font.cut(query, look.px(12), field.width() - look.px(60)));
        let (words, colour) = query
            .as_deref()
            .map_or((look.word("搜索", "Search"), self.palette.secondary), |query| (query, self.palette.text));
        let written = self.write(field.left + look.px(28), field.centre().y, words, 12, colour);
        self.target(field, Target::Search);
        let rows = area.with_rows(header_bottom, area.bottom);
        (self.scene.truth.places.search, self.scene.truth.places.list) = (Some(field), Some(rows));
        if query.is_some() {
            self.fill(Rect::sized(written.right + 1, field.top + look.px(5), look.fixed(2), look.px(16)), 0, GREEN);
            self.scene.truth.state = State::Search;
        }
        self.clip = rows;
        let in_place = query.as_deref().is_some_and(|query| !query.is_empty()) && !client.floating_results;
        if in_place {
            // The list shows on below them.
            self.clip = rows.with_rows(self.results(rows) + look.px(8), rows.bottom);
        }
        let (order, height) = (client.order(), look.px(look.pick(64, 68, 65)));
        let hidden = (order.len() as i32 * height - rows.height()).max(0);
        self.scene.list_scroll = client.list_scroll.min(hidden);
        for (place, index) in (0..).zip(order) {
            let top = rows.top + place * height - self.scene.list_scroll;
            let rect = rows.with_rows(top, top + height);
            if rect.overlaps(rows) {
                self.row(rect, index, query.is_none());
            }
        }
        self.scroll_bar(rows, hidden, self.scene.list_scroll);
    }

    fn row(&mut self, rect: Rect, index: usize, readable: bool) {
        let (look, client) = (self.look, self.client);
        let (chat, selected) = (&client.chats[index], client.open == Some(index));
        if selected || chat.pinned {
            self.fill(rect, 0, if selected { self.palette.selected } else { self.palette.pinned });
        }
        let on_green = selected && look.dark && look.generation == Generation::NewerFour;
        let (strong, weak) = if on_green { (WHITE, 0xCDEEDD) } else { (self.palette.text, self.palette.secondary) };
        let size = look.px(look.pick(40, 36, 36));
        let avatar = Rect::sized(rect.left + look.px(12), rect.centre().y - size / 2, size, size);
        self.avatar(avatar, &chat.name);
        let (left, right) = (avatar.right + look.px(10), rect.right - look.px(12));
        let (upper, lower) = (avatar.top + size * 23 / 100, avatar.top + size * 79 / 100);
        let time = chat.bubbles.last().map(|last| client.label(last.at, true)).unwrap_or_default();
        let time_left = self.write(right - self.width(&time, 11), upper, &time, 11, weak).left;
        let name = client.font.cut(&chat.name, look.px(14), time_left - left - look.px(6));
        self.write(left, upper, &name, 14, strong);
        let preview = client.font.cut(
            &self.preview(chat, selected),
            look.px(12),
            right - left - look.px(if chat.muted { 36 } else { 0 }),
        );
        self.write(left, lower, &preview, 12, weak);
        if chat.muted {
            self.icon(right - look.fixed(10), lower, 10, weak);
        }
        if chat.unread > 0 {
            let across = look.px(if chat.muted { 9 } else { 16 });
            let badge = Rect::sized(avatar.right - across / 2, avatar.top - across / 2, across, across);
            // With two digits it reaches the name.
            let badge = badge
                .with_columns(badge.left, badge.right + look.px(if chat.unread > 9 && !chat.muted { 4 } else { 0 }));
            self.fill(badge, across / 2, RED);
            if !chat.muted {
                self.write_centred(
                    badge.centre(),
                    &if chat.unread > 99 { "…".to_owned() } else { chat.unread.to_string() },
                    11,
                    WHITE,
                );
            }
        }
        if look.generation == Generation::NewerFour && !selected {
            self.fill(
                Rect::new(left, rect.bottom - 1, right, rect.bottom),
                0,
                if look.dark { 0x363637 } else { 0xE7E7E9 },
            );
        }
        self.target(rect, Target::Row(index));
        if readable && avatar.inset(0, 4).overlaps(self.clip) {
            let clipped = avatar.intersect(self.clip) != avatar;
            self.scene.truth.chats.push(Row {
                name: Some(as_read(&name))
                    .filter(|_| (self.clip.top + look.px(8)..self.clip.bottom - look.px(8)).contains(&upper)),
                confidence: 1.0,
                preview: as_read(&preview),
                time,
                unread: chat.unread > 0,
                unread_count: Some(chat.unread).filter(|count| (1..100).contains(count) && !chat.muted),
                shaded: selected || chat.pinned,
                clipped,
                rect: avatar.with_columns(rect.left, rect.right).inset(0, -size * 3 / 10).intersect(self.clip),
                ..Row::default()
            });
        }
    }

    fn preview(&self, chat: &Chat, selected: bool) -> String {
        let look = self.look;
        if !chat.input.is_empty() && !selected {
            return format!("{} {}", look.word("[草稿]", "[Draft]"), chat.input);
        }
        let Some(last) = chat.bubbles.last() else { return String::new() };
        let text = match last.kind {
            Kind::Text | Kind::Notice => &last.text,
            Kind::Sticker => look.word("[动画表情]", "[Sticker]"),
            Kind::Voice => look.word("[语音]", "[Audio]"),
            Kind::File => look.word("[文件]", "[File]"),
            Kind::Card => look.word("[链接]", "[Link]"),
            _ => look.word("[图片]", "[Photo]"),
        };
        let count = if chat.muted && chat.unread > 1 {
            format!("[{}{}]", chat.unread, look.word("条", ""))
        } else {
            String::new()
        };
        format!("{count}{}{text}", last.sender.as_ref().map(|sender| format!("{sender}: ")).unwrap_or_default())
    }

    /// Longer names come first, as they can in the real client. Gives where they end.
    pub fn results(&mut self, area: Rect) -> i32 {
        let (look, client) = (self.look, self.client);
        let Some(query) = client.search.as_deref().filter(|query| !query.is_empty()) else { return area.top };
        let mut top = area.top + look.px(4);
        for section in &client.sections {
            let belongs =
                |chat: &Chat| chat.name.contains(query) && chat.members.is_some() == (*section == Section::Groups);
            let mut found: Vec<(Option<usize>, &str)> = match section {
                // A web suggestion with the very same words.
                Section::Other => vec![(None, query)],
                _ => (0..)
                    .zip(&client.chats)
                    .filter(|(_, chat)| belongs(chat))
                    .map(|(index, chat)| (Some(index), chat.name.as_str()))
                    .collect(),
            };
            found.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
            if !found.is_empty() {
                let heading = match section {
                    Section::Contacts => look.word("联系人", "Contacts"),
                    Section::Groups => look.word("群聊", "Group Chats"),
                    Section::Other => look.word("搜索网络结果", "Internet search results"),
                };
                self.write(area.left + look.px(14), top + look.px(15), heading, 12, self.palette.secondary);
                top += look.px(30);
            }
            for (index, name) in found {
                let rect = area.with_rows(top, top + look.px(56));
                self.avatar(Rect::sized(rect.left + look.px(14), top + look.px(10), look.px(36), look.px(36)), name);
                let name = client.font.cut(name, look.px(14), rect.width() - look.px(74));
                self.write(
                    rect.left + look.px(60),
                    rect.centre().y,
                    &name,
                    14,
                    if name == query { GREEN } else { self.palette.text },
                );
                index.into_iter().for_each(|index| self.target(rect, Target::Row(index)));
                self.scene.truth.results.push(SearchResult { section: *section, name: as_read(&name), rect });
                top = rect.bottom;
            }
        }
        top
    }
}
