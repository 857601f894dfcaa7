//! Tells the record of a call from a message. It is drawn as a bubble, with an icon beside its words.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::{fold, is_chinese};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::units::{OfFont, Ratio, Share};

/// What is left of a short line beside a lone mark at either end, which may be an icon.
pub fn beside_an_icon(ink: &Ink, line: Rect, font: i32) -> Vec<Rect> {
    const GAP_BESIDE_THE_ICON: OfFont = Ratio(35, 100);
    const WIDEST_RECORD: OfFont = Ratio(14, 1);
    const NARROWEST_ICON: OfFont = Ratio(7, 10);
    const WIDEST_ICON: OfFont = Ratio(17, 10);

    let parts = ink.clusters(line, GAP_BESIDE_THE_ICON.of(font));
    if parts.len() <= 1 || line.width() > WIDEST_RECORD.of(font) {
        return Vec::new();
    }
    let is_icon = |part: &Rect| (NARROWEST_ICON.of(font)..=WIDEST_ICON.of(font)).contains(&part.width());
    let ends = [parts.split_first(), parts.split_last()].into_iter().flatten();
    ends.filter(|(end, _)| is_icon(end)).filter_map(|(_, rest)| rest.iter().copied().reduce(Rect::union)).collect()
}

/// Anyone can type these words, so the mark beside them must also fail to read as a character.
pub fn is_record(words: &str, whole_line: &str, confidence: f32) -> bool {
    const SURE_OF_THE_MARK: Share = 0.9;
    static CALL: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)^(?:(?:通[话話][时時][长長間]|聊天时长|通话中断|(?:call)?duration:?|callended)[\d:]*",
            r"|(?:[对對]方)?(?:已取消|已拒[绝絕]|[无未無][应應]答|忙[线線]中?|未接[听聽])|已在其[他它]设备(?:接听|拒绝)",
            r"|(?:call)?(?:cancell?ed|declined)(?:bycaller)?|noanswer|linebusy|callwasn'tanswered)$"
        ))
    });
    let chinese = |text: &str| text.chars().filter(|c| is_chinese(*c)).count();
    let mark_is_a_character = confidence > SURE_OF_THE_MARK && chinese(whole_line) > chinese(words);
    CALL.is_match(&fold(words)) && !mark_is_a_character
}
