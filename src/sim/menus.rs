//! What the simulated client's menus hold, how they are laid out, and what their entries do.

use super::client::Client;
use super::look::WHITE;
use super::menu_state::{Command, Entry, Menu, Tongue};
use super::paint::Shape;
use super::scene::{Scene, Sheet, Target};
use crate::channel::window::screen::Line;
use crate::domain::message::Kind;
use crate::system::geometry::{Point, Rect};

/// An entry in each tongue.
type Words = ([&'static str; 4], Command);

const COPY: Words = (["复制", "複製", "Copy", "Copier"], Command::Copy);
const COPY_LINK: Words = (["复制链接", "複製連結", "Copy Link", "Copier le lien"], Command::Other);
const TRANSCRIBE: Words = (["语音转文字", "語音轉文字", "Transcribe", "Transcrire"], Command::Transcribe);
const MARK_UNREAD: Words = (["标为未读", "標為未讀", "Mark as unread", "Marquer non lu"], Command::MarkUnread);
const MARK_READ: Words = (["标为已读", "標為已讀", "Mark as read", "Marquer lu"], Command::Other);
const RECALL: Words = (["撤回", "收回", "Recall", "Rappeler"], Command::Other);
const PIN: Words = (["置顶", "置頂", "Pin", "Épingler"], Command::Other);
const OF_ANY_BUBBLE: [Words; 5] = [
    (["转发...", "轉傳...", "Forward...", "Transférer..."], Command::Other),
    (["收藏", "收藏", "Add to Favorites", "Favoris"], Command::Other),
    (["多选", "多選", "Select...", "Sélectionner..."], Command::Other),
    (["引用", "引用", "Quote", "Citer"], Command::Other),
    (["删除", "刪除", "Delete", "Supprimer"], Command::Other),
];
const OF_ANY_ROW: [Words; 3] = [
    (["消息免打扰", "訊息免打擾", "Mute", "Sourdine"], Command::Other),
    (["不显示聊天", "不顯示聊天", "Hide chat", "Masquer"], Command::Other),
    (["删除聊天", "刪除聊天", "Delete chat", "Supprimer"], Command::Other),
];
/// In points.
const ROW_HEIGHT: i32 = 28;
const PADDING: i32 = 6;

impl Client {
    /// A right click at a pixel of `scene`.
    pub fn right_click(&mut self, scene: &Scene, at: Point) {
        let (habits, now) = (self.menus.habits, self.now.timestamp());
        // As in Qt, either button chooses an entry.
        if !scene.menu_rows.is_empty() {
            return drop(self.click_in_menu(scene, at));
        }
        if self.menus.takes_a_click_outside(now) || habits.never_opens {
            return;
        }
        let (chat, bubble) = match (scene.target_at(at), self.open) {
            (Some(Target::Row(chat)), _) => (chat, None),
            (Some(Target::Bubble(bubble)), Some(chat)) => (chat, Some(bubble)),
            _ => return,
        };
        let mut entries = self.entries_for(chat, bubble);
        habits.shuffled.into_iter().for_each(|seed| fastrand::Rng::with_seed(seed).shuffle(&mut entries));
        self.menus.open = Some(Menu { at, chat, bubble, entries, shown_at: now + habits.opens_after });
        self.menus.times_opened += 1;
    }

    fn entries_for(&self, chat: usize, bubble: Option<usize>) -> Vec<Entry> {
        let (habits, chat) = (self.menus.habits, &self.chats[chat]);
        let mut words = Vec::new();
        match bubble.map(|index| &chat.bubbles[index]) {
            None => {
                words.extend([PIN, if chat.unread > 0 || habits.has_near_misses { MARK_READ } else { MARK_UNREAD }]);
                words.extend(OF_ANY_ROW);
            }
            Some(bubble) => {
                words.push(match bubble.kind {
                    _ if habits.has_near_misses => COPY_LINK,
                    Kind::Voice => TRANSCRIBE,
                    _ => COPY,
                });
                words.extend(OF_ANY_BUBBLE.into_iter().chain(bubble.own.then_some(RECALL)));
            }
        }
        let tongue = habits.tongue.unwrap_or(if self.look.english { Tongue::English } else { Tongue::Simplified });
        words.into_iter().map(|(labels, command)| (labels[tongue as usize], command)).collect()
    }

    /// A click at a pixel of the menu's `scene`. Gives the text that a copy puts on the clipboard.
    pub fn click_in_menu(&mut self, scene: &Scene, at: Point) -> Option<String> {
        let Some(Target::Entry(row)) = scene.target_at(at) else { return None };
        let menu = self.menus.open.take()?;
        self.menus.chosen.push((menu.entries[row], menu.chat));
        match menu.entries[row].1 {
            Command::Copy => return Some(self.chats[menu.chat].bubbles[menu.bubble?].text.clone()),
            Command::MarkUnread => self.chats[menu.chat].unread = self.chats[menu.chat].unread.max(1),
            Command::Transcribe => self.transcribe(menu.chat, menu.bubble?),
            Command::Other => {}
        }
        None
    }
}

impl Scene {
    /// The window of the menu, if one is up.
    pub fn of_menu(client: &Client) -> Option<Self> {
        let (look, habits, now) = (client.look, client.menus.habits, client.now.timestamp());
        let menu = client.menus.shown(now)?;
        let left = look.px(if habits.has_icons { 40 } else { 18 });
        let widest = menu.entries.iter().map(|(label, _)| client.font.width(label, look.px(14))).max()?;
        let height = look.px(ROW_HEIGHT * menu.entries.len() as i32 + 2 * PADDING);
        let whole = Rect::sized(0, 0, left + widest + look.px(24), height);
        let shown = match habits.unfolding {
            Some((time, size)) if now < menu.shown_at + time => {
                whole.intersect(Rect::sized(0, 0, look.px(size.x), look.px(size.y)))
            }
            _ => whole,
        };
        let mut sheet = Sheet::new(client, shown.width(), shown.height());
        let (fill, outline) = if look.dark { (0x2F2F30, 0x414141) } else { (WHITE, 0xDADADA) };
        sheet.fill(whole, look.px(5), fill);
        sheet.add(whole, Shape::Outline { radius: look.px(5), thickness: look.fixed(1), colour: outline });
        for (row, (label, _)) in menu.entries.iter().enumerate() {
            let top = look.px(PADDING + ROW_HEIGHT * row as i32);
            sheet.menu_row(whole.with_rows(top, top + look.px(ROW_HEIGHT)), left, label, row);
        }
        Some(sheet.scene)
    }
}

impl Sheet<'_> {
    fn menu_row(&mut self, rect: Rect, left: i32, label: &str, row: usize) {
        let (middle, colour) = (rect.centre().y, self.palette.text);
        if self.client.menus.habits.has_icons {
            self.icon(self.look.px(14), middle, 15, colour);
        }
        let written = self.write(left, middle, label, 14, colour);
        self.target(rect, Target::Entry(row));
        // A reader is as sure of the characters that an edge leaves whole as of any, and sees the rest only as ink.
        let mut text = label.to_owned();
        while !text.is_empty() && left + self.width(&text, 14) > self.clip.right {
            text.pop();
        }
        if written.top < self.clip.bottom {
            let (text, rect) = (text.trim_end().to_owned(), written.intersect(self.clip));
            self.scene.menu_rows.push(Line { text, confidence: 1.0, rect, wraps: false });
        }
    }
}
