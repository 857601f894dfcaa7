//! Phone, ID and card numbers and e-mail addresses: finding them, and swapping them for placeholders.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text::{letters, pattern};
use super::words::word_enum;

word_enum! {
    pub enum Private {
        Phone = "phone",
        Id = "id",
        Card = "card",
        Email = "email",
    }
}

pub fn find(text: &str) -> Vec<(Range<usize>, Private)> {
    static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"[A-Za-z0-9._%+-]+[@＠][A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+|[0-9]{4}-[01][0-9]-[0-3][0-9](?-u:\b)|[+＋]?\(?\d(?:(?:\) ?|[ .-]\(?)?\d){6,}[Xx]?",
        )
    });
    let mut found = Vec::new();
    for candidate in CANDIDATE.find_iter(text) {
        let before = text.get(..candidate.start()).unwrap_or_default();
        if let Some(kind) = kind_of(candidate.as_str(), before) {
            found.push((candidate.range(), kind));
            continue;
        }
        // Two numbers with only a space between them.
        let mut start = candidate.start();
        for part in candidate.as_str().split(' ') {
            found.extend(kind_of(part, before).map(|kind| (start..start + part.len(), kind)));
            start += part.len() + 1;
        }
    }
    found
}

fn kind_of(candidate: &str, before: &str) -> Option<Private> {
    static SHAPES: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"^[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]$",
            r"^(?:(?:00)?86)?1[3-9]\d{9}$|^0[1-9]\d{8,10}$",
            r"^(?:1[ .-]?)?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}$|^\d{3}-\d{4}$",
            r"(?i)(?:订单|单号|运单|快递|编号|流水|order|tracking|invoice|ticket|reference)[^\d]{0,12}$",
            r"(?i)(?:电话|手机|座机|号码|致电|拨打|phone|cell|mobile|call|text|reach|number)[^\d]{0,16}$",
        ]
        .map(pattern)
    });
    let [identity_card, chinese_phone, grouped_phone, after_order, after_phone] = &*SHAPES;
    let digits = letters(candidate);
    let groups: Vec<usize> = candidate.split('-').map(str::len).collect();
    match digits.len() {
        _ if candidate.contains(['@', '＠']) => Some(Private::Email),
        _ if groups == [4, 2, 2] => None,
        _ if identity_card.is_match(&digits) || groups == [3, 2, 4] => Some(Private::Id),
        8..=15 if candidate.starts_with(['+', '＋']) => Some(Private::Phone),
        _ if chinese_phone.is_match(&digits) || grouped_phone.is_match(candidate) => Some(Private::Phone),
        _ if after_order.is_match(before) => None,
        length if (15..=19).contains(&length) => Some(Private::Card),
        7..=11 if after_phone.is_match(before) => Some(Private::Phone),
        _ => None,
    }
}

/// Equal for two spellings of one number or address.
pub fn identity(value: &str, kind: Private) -> String {
    let plain = letters(value).to_lowercase();
    match kind {
        // With or without the country code.
        Private::Phone => plain.chars().skip(plain.chars().count().saturating_sub(10)).collect(),
        Private::Email => value.to_lowercase(),
        Private::Id | Private::Card => plain,
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placeholder {
    pub name: String,
    pub kind: Private,
    /// Empty once it has been erased.
    pub value: String,
}

/// One person's placeholders. A value keeps its placeholder from turn to turn.
#[derive(Debug, Default)]
pub struct Redactor(pub Vec<Placeholder>);

impl Redactor {
    pub fn redact(&mut self, text: &str) -> String {
        let (mut redacted, mut copied) = (String::new(), 0);
        for (range, kind) in find(text) {
            redacted.push_str(text.get(copied..range.start).unwrap_or_default());
            redacted.push_str(&self.name_for(text.get(range.clone()).unwrap_or_default(), kind));
            copied = range.end;
        }
        redacted + text.get(copied..).unwrap_or_default()
    }

    pub fn known(&self, value: &str, kind: Private) -> Option<&Placeholder> {
        self.0.iter().find(|known| known.kind == kind && identity(&known.value, kind) == identity(value, kind))
    }

    fn name_for(&mut self, value: &str, kind: Private) -> String {
        if let Some(known) = self.known(value, kind) {
            return known.name.clone();
        }
        let prefix = format!("[{}_", kind.word().to_uppercase());
        let numbers =
            self.0.iter().filter_map(|known| known.name.strip_prefix(&prefix)?.strip_suffix(']')?.parse::<u32>().ok());
        let name = format!("{prefix}{}]", numbers.max().unwrap_or(0) + 1);
        self.0.push(Placeholder { name: name.clone(), kind, value: value.to_owned() });
        name
    }

    pub fn restore(&self, text: &str) -> String {
        let kept = self.0.iter().filter(|known| !known.value.is_empty());
        kept.fold(text.to_owned(), |text, known| text.replace(&known.name, &known.value))
    }
}

/// Rewrites every string in `value`, so that a field added later cannot be forgotten.
pub fn map_text<T: Serialize + DeserializeOwned>(
    value: &T,
    mut change: impl FnMut(&str) -> String,
) -> serde_json::Result<T> {
    let mut value = serde_json::to_value(value)?;
    map_strings(&mut value, &mut change);
    serde_json::from_value(value)
}

fn map_strings(value: &mut Value, change: &mut impl FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| map_strings(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| map_strings(field, change)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_gets_its_placeholder_in_any_spelling() {
        let mut redactor = Redactor::default();
        assert_eq!(redactor.redact("打13800000000或 +86 138-0000-0000"), "打[PHONE_1]或 [PHONE_1]");
        assert_eq!(redactor.redact("call (415) 555-0132, mail Lin@example.com."), "call [PHONE_2], mail [EMAIL_1].");
        assert_eq!(redactor.redact("身份证11010519491231002X 卡号6222 0212 3456 7890"), "身份证[ID_1] 卡号[CARD_1]");
        assert_eq!(redactor.redact("13800000000 13900000000"), "[PHONE_1] [PHONE_3]");
    }

    #[test]
    fn dates_prices_and_orders_stay() {
        for text in
            ["2026-12-25T21:35:00+08:00", "2026-12-25 10:30", "一共1280000元", "订单号 2026122500123456", "T-1001"]
        {
            assert_eq!(Redactor::default().redact(text), text);
        }
    }

    #[test]
    fn redacting_hides_every_value_and_restoring_gives_it_back() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut redactor = Redactor::default();
        for _ in 0..300 {
            let values = [
                format!("139{:08}", random.u32(..99_999_999)),
                format!("u{}@example.com", random.u8(..)),
                format!("6222{:012}", random.u32(..)),
            ];
            let text: String = (0..4)
                .map(|_| format!("{}{}", ["是", "，", " and ", "\n"][random.usize(..4)], values[random.usize(..3)]))
                .collect();
            let redacted = redactor.redact(&text);
            assert!(values.iter().all(|value| !redacted.contains(value)), "{redacted}");
            assert_eq!(redactor.restore(&redacted), text);
        }
    }
}
