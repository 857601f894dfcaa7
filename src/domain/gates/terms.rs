//! The prices, times and other terms of a text, in a form in which two spellings of one thing are equal.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;

use super::quantities::values;
use crate::domain::lexicon::{any_of, each_of};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::redact;
use crate::domain::spelling::replace_parts;

const WORDS: &str = include_str!("../lexicon/terms.txt");
/// The words for each currency. A sum with none of them may be in any.
const CURRENCIES: [&[&str]; 4] = [
    &["$", "usd", "dollar", "bucks", "美"],
    &["£", "gbp", "quid", "pound", "英镑"],
    &["€", "eur", "欧"],
    &["¥", "rmb", "cny", "yuan", "kuai", "元", "人民币"],
];
pub(super) const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const HALF_A_DAY: u32 = 12 * 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A price or a discount.
    Price,
    /// A number with no unit.
    Bare,
    Count,
    Span,
    Clock,
    Day,
    /// Something granted with no figure, such as a refund.
    Favour,
}

/// One thing that a term may mean. Amounts are in hundredths, and times in minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Money(u64, usize),
    PercentOff(u64),
    Count(u64),
    Span(u64),
    Clock(u32),
    Day(Date),
    /// Such as a weekend, and whether it is the next one.
    Period(&'static str, bool),
    Favour(usize),
}

#[derive(Debug, Clone)]
pub struct Term {
    pub sort: Sort,
    /// Where it stands in its clause.
    pub at: Range<usize>,
    meanings: Vec<Meaning>,
}

impl Term {
    pub fn is_amount(&self) -> bool {
        matches!(self.sort, Sort::Price | Sort::Bare)
    }

    pub fn is_on(&self, day: Date) -> bool {
        self.meanings == [Meaning::Day(day)]
    }

    pub fn day(&self) -> Option<Date> {
        if let Some(Meaning::Day(day)) = self.meanings.first() { Some(*day) } else { None }
    }

    pub fn count(&self) -> Option<u64> {
        if let Some(Meaning::Count(count)) = self.meanings.first() { Some(*count) } else { None }
    }

    /// What is left of it if it can be only a quantity.
    pub fn as_a_count(&self) -> Self {
        let meanings = self.meanings.iter().copied().filter(|meaning| matches!(meaning, Meaning::Count(_))).collect();
        Self { sort: Sort::Count, at: self.at.clone(), meanings }
    }

    /// Whether one could stand in the other's place.
    pub fn is_like(&self, other: &Self) -> bool {
        match self.sort {
            Sort::Favour => self.meanings == other.meanings,
            _ => self.sort == other.sort || self.is_amount() && other.is_amount() || Known::gives(self, other),
        }
    }

    fn offers(&self) -> impl Iterator<Item = Meaning> {
        // A bare 3 may be 15:00, though 15 is not 3.
        let later = self.meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Clock(time) if self.sort == Sort::Bare => Some(Meaning::Clock(time + HALF_A_DAY)),
            _ => None,
        });
        self.meanings.iter().copied().chain(later)
    }
}

/// The terms that someone has given.
#[derive(Debug, Default)]
pub struct Known(HashSet<Meaning>);

impl Known {
    pub fn of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Self {
        Self(terms.into_iter().flat_map(Term::offers).collect())
    }

    pub fn gives(given: &Term, term: &Term) -> bool {
        given.offers().any(|meaning| term.meanings.contains(&meaning))
    }

    pub fn has(&self, term: &Term) -> bool {
        term.meanings.iter().any(|meaning| self.0.contains(meaning))
    }
}

pub fn terms_in(plain: &str, today: Date) -> Vec<Term> {
    mark(plain, today).1
}

/// `plain` with the marks of `commitments.txt` for its figures, and its terms in their order.
pub fn mark(plain: &str, today: Date) -> (String, Vec<Term>) {
    type Reader = fn(&str, Date) -> Option<Term>;
    const READERS: [(&str, Reader); 15] = [
        ("no figures", |_, _| None),
        ("dates", date),
        ("weekdays", weekday),
        ("near days", near_day),
        ("periods", period),
        ("clock times", clock),
        ("discounts", discount),
        ("prices", price),
        ("spans", span),
        ("days of the month", day_of_the_month),
        ("names with digits", |_, _| None),
        ("numbers before a verb", bare),
        ("counts", count),
        ("hours", clock),
        ("numbers", bare),
    ];
    static LISTS: LazyLock<[Pattern; READERS.len()]> = LazyLock::new(|| READERS.map(|(name, _)| any_of(WORDS, name)));
    static FAVOURS: LazyLock<Vec<Pattern>> = LazyLock::new(|| each_of(WORDS, "favours"));
    static SPACED: LazyLock<Pattern> = LazyLock::new(|| pattern(r" ?(\p{Han}) ?"));
    static ONE_TIME: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"◷(?:(?:[ 的(]|at|on|[早晚]上|[上中下]午|morning|afternoon|evening|night)*◷\)?)+"));
    let favours = FAVOURS.iter().enumerate().filter_map(|(index, words)| Some((index, words.find(plain)?.range())));
    let mut terms: Vec<Term> =
        favours.map(|(index, at)| Term { sort: Sort::Favour, at, meanings: vec![Meaning::Favour(index)] }).collect();
    // Private values are the privacy gate's to judge.
    let mut marks: Vec<(Range<usize>, &str)> = redact::find(plain).into_iter().map(|(at, _)| (at, "_")).collect();
    for (list, (name, read)) in LISTS.iter().zip(READERS) {
        let rest = overwritten(plain, &mut marks, |at, _| "\0".repeat(at.len()));
        for found in list.captures_iter(&rest).filter_map(|groups| groups.iter().flatten().last()) {
            let term = read(found.as_str(), today);
            let mark = match term.as_ref().map(|term| term.sort) {
                // 一个 is mostly the article.
                _ if name == "counts" && values(found.as_str()) == [1.0] => {
                    marks.push((found.range(), "一"));
                    continue;
                }
                None => "_",
                Some(Sort::Price) => "¤",
                Some(Sort::Bare) => "§",
                Some(Sort::Span) => "◔",
                Some(Sort::Clock | Sort::Day) => "◷",
                Some(Sort::Count | Sort::Favour) => "№",
            };
            marks.push((found.range(), mark));
            terms.extend(term.map(|term| Term { at: found.range(), ..term }));
        }
    }
    terms.sort_by_key(|term| term.at.start);
    settle_mornings(&mut terms);
    let text = overwritten(plain, &mut marks, |_, mark| mark.to_owned());
    (ONE_TIME.replace_all(&SPACED.replace_all(&text, "$1"), "◷").into_owned(), terms)
}

/// In "9:00-18:00" the first is not nine at night, though alone it might be.
fn settle_mornings(terms: &mut [Term]) {
    for next in 1..terms.len() {
        if let [Meaning::Clock(early), Meaning::Clock(late)] = terms[next - 1].meanings[..]
            && let Some(Meaning::Clock(end)) = terms[next].meanings.first()
            && (early.max(HALF_A_DAY)..late).contains(end)
        {
            terms[next - 1].meanings.pop();
        }
    }
}

fn overwritten(plain: &str, marks: &mut [(Range<usize>, &str)], with: fn(&Range<usize>, &str) -> String) -> String {
    marks.sort_by_key(|(at, _)| at.start);
    replace_parts(plain, marks.iter().map(|(at, mark)| (at.clone(), with(at, mark))))
}

/// Each day of "Monday to Friday", 工作日 or "daily" in the week to come.
pub fn days_in_ranges(plain: &str, today: Date) -> Vec<Term> {
    static RANGES: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "ranges of days"));
    let Some(range) = RANGES.captures(plain) else { return Vec::new() };
    let ends: Vec<i8> = range.iter().skip(1).flatten().filter_map(|day| weekday_number(day.as_str())).collect();
    let (first, last) = match ends[..] {
        [first, last] => (first, last),
        _ if has_any(&range[0], &["工作日", "平日", "weekday"]) => (0, 4),
        _ if has_any(&range[0], &["周末", "weekend"]) => (5, 6),
        _ => (0, 6),
    };
    let is_within =
        |day: &Date| (day.weekday().to_monday_zero_offset() - first).rem_euclid(7) <= (last - first).rem_euclid(7);
    today.series(1.day()).take(7).filter(is_within).filter_map(|day| days([day])).collect()
}

fn term(sort: Sort, meanings: impl IntoIterator<Item = Meaning>) -> Option<Term> {
    Some(Term { sort, at: 0..0, meanings: meanings.into_iter().collect() })
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn hundredths(value: f64) -> u64 {
    (value * 100.0).round() as u64
}

fn days(dates: impl IntoIterator<Item = Date>) -> Option<Term> {
    term(Sort::Day, dates.into_iter().map(Meaning::Day))
}

/// With no year, it is the nearest such day that is not long past.
fn date(text: &str, today: Date) -> Option<Term> {
    let (years, rest): (Vec<f64>, Vec<f64>) = values(text).into_iter().partition(|value| *value > 1000.0);
    let named = MONTHS.iter().position(|month| text.contains(month)).map(|index| index as i8 + 1);
    let (month, day) = (named.or(rest.first().map(|month| *month as i8))?, *rest.last()? as i8);
    let usual = today.year() + i16::from(month < today.month() - 6);
    days(Date::new(years.first().map_or(usual, |year| *year as i16), month, day).ok())
}

fn day_of_the_month(text: &str, today: Date) -> Option<Term> {
    let is_a_place = text.ends_with(['线', '楼', '门', '口', '房', 'r']);
    match next_with_number(*values(text).first()?, today) {
        Some(date) if !is_a_place => days([date]),
        _ => count(text, today),
    }
}

fn next_with_number(day: f64, today: Date) -> Option<Date> {
    today.series(1.day()).take(62).find(|date| f64::from(date.day()) == day)
}

/// From 0 for Monday.
fn weekday_number(text: &str) -> Option<i8> {
    const ENGLISH: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
    let index = ("一二三四五六日天".chars().position(|name| text.ends_with(name)))
        .or_else(|| ENGLISH.iter().position(|name| text.contains(name)))?;
    Some(index.min(6) as i8)
}

fn weekday(text: &str, today: Date) -> Option<Term> {
    let ahead = i64::from(weekday_number(text)? - today.weekday().to_monday_zero_offset());
    let coming = ahead.rem_euclid(7);
    let offsets = match text.chars().next()? {
        _ if text.starts_with("下下") => [ahead + 14; 2],
        '下' => [ahead + 7; 2],
        '上' | 'l' => [ahead - 7; 2],
        'n' => [ahead + 7, if coming == 0 { 7 } else { coming }],
        '这' | '本' => [coming; 2],
        _ => [coming, if coming == 0 { 7 } else { coming }],
    };
    days(offsets.map(|offset| today.saturating_add(offset.days())))
}

fn near_day(text: &str, today: Date) -> Option<Term> {
    let words: [&[&str]; 3] = [&["大后"], &["后天", "day after"], &["明", "tomorrow", "tmr"]];
    let offset = words.iter().position(|words| has_any(text, words)).map_or(0, |index| 3 - index as i64);
    days([today.saturating_add(offset.days())])
}

fn period(text: &str, _: Date) -> Option<Term> {
    const PERIODS: [&[&str]; 10] = [
        &["周末", "weekend"],
        &["月底", "月末", "end of the month", "end of month", "end of this month", "end of next month"],
        &["月初"],
        &["月中"],
        &["年后", "节后"],
        &["年前", "节前"],
        &["年", "year"],
        &["end of"],
        &["月", "month"],
        &["周", "星期", "礼拜", "week"],
    ];
    let words = PERIODS.iter().find(|words| has_any(text, words))?;
    term(Sort::Day, [Meaning::Period(words.first()?, has_any(text, &["下", "next"]))])
}

fn clock(text: &str, _: Date) -> Option<Term> {
    let numbers = values(&text.replace('.', ":").replace("thirty", ":30").replace("一刻", "15").replace("三刻", "45"));
    let hour = numbers.first().map_or(12, |hour| *hour as u32);
    let minute = numbers.get(1).map_or(if has_any(text, &["半", "half"]) { 30 } else { 0 }, |minute| *minute as u32);
    let early = hour % 12 * 60 + minute;
    let late = early + HALF_A_DAY;
    let is_late = has_any(text, &["pm", "p.m", "noon", "midday", "evening", "下午", "晚", "夜"]);
    let times = match hour {
        13.. => [late; 2],
        11 if text.contains("中午") => [early; 2],
        _ if is_late || text.contains("中午") => [late; 2],
        _ if has_any(text, &["am", "a.m", "morning", "早", "上午", "凌晨"]) || text.starts_with('0') => [early; 2],
        _ => [early, late],
    };
    term(Sort::Clock, times.map(Meaning::Clock))
}

/// 九折 is 10% off.
fn discount(text: &str, _: Date) -> Option<Term> {
    let off = match values(text.trim_start_matches("百分之")).first() {
        Some(paid) if text.ends_with('折') => 100.0 - if *paid < 10.0 { paid * 10.0 } else { *paid },
        Some(off) => *off,
        None => 50.0,
    };
    term(Sort::Price, [Meaning::PercentOff(hundredths(off))])
}

fn price(text: &str, _: Date) -> Option<Term> {
    let amount = hundredths(*values(text).first()?);
    let named = CURRENCIES.iter().position(|words| has_any(text, words));
    let currencies = named.map_or(0..CURRENCIES.len(), |currency| currency..currency + 1);
    term(Sort::Price, currencies.map(|currency| Meaning::Money(amount, currency)))
}

fn span(text: &str, _: Date) -> Option<Term> {
    const UNITS: [(&[&str], f64); 6] = [
        (&["分钟", "min"], 1.0),
        (&["小时", "钟头", "hour", "hr"], 60.0),
        (&["周", "星期", "礼拜", "week"], 7.0 * 1440.0),
        (&["月", "month"], 30.0 * 1440.0),
        (&["年", "year"], 360.0 * 1440.0),
        (&["天", "日", "day"], 1440.0),
    ];
    let (_, minutes) = UNITS.iter().find(|(words, _)| has_any(text, words))?;
    let times = values(text).first().copied().unwrap_or(if has_any(text, &["半", "half"]) { 0.5 } else { 1.0 });
    term(Sort::Span, [Meaning::Span((times * minutes) as u64)])
}

fn count(text: &str, _: Date) -> Option<Term> {
    term(Sort::Count, [Meaning::Count(hundredths(*values(text).first()?))])
}

/// It may be a sum, a count, an hour, a day of the month or a number of days.
fn bare(text: &str, today: Date) -> Option<Term> {
    let value = *values(text).first().filter(|_| text != "one")?;
    let hour = (value <= 24.0).then_some(Meaning::Clock((value * 60.0) as u32));
    let day = next_with_number(value, today).map(Meaning::Day);
    let others = [Meaning::Count(hundredths(value)), Meaning::Span((value * 1440.0) as u64)];
    term(Sort::Bare, price(text, today)?.meanings.into_iter().chain(others).chain(hour).chain(day))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a Friday.
    fn same(given: &str, said: &str) -> bool {
        let [given, said] = [given, said].map(|text| terms_in(text, jiff::civil::date(2026, 12, 25)));
        !said.is_empty() && said.iter().all(|term| Known::of(&given).has(term))
    }

    #[test]
    fn a_term_is_the_same_however_it_is_spelt() {
        for spellings in [
            "2550|¥2550|2550 元|两千五百五十块|rmb 2550",
            "三点|3点|15:00|下午三点|3pm|at three|3 o'clock",
            "三点半|15:30|3:30 pm|half past three",
            "周一|星期一|monday|下周一|12月28日|28号|dec 28|the 28th",
            "明天|tomorrow|周六",
            "九折|10% off|9折",
            "一周|7天|a week",
            "月底|the end of the month",
        ] {
            for (given, said) in spellings.split('|').flat_map(|a| spellings.split('|').map(move |b| (a, b))) {
                assert!(same(given, said), "{given} and {said}");
            }
        }
    }

    #[test]
    fn another_term_is_another() {
        for pair in [
            "2550|2500",
            "2550|255",
            "¥2550|$2550",
            "下午三点|3am",
            "三点|三点半",
            "周一|周二",
            "三天|三周",
            "3台|3点",
            "九折|八折",
        ] {
            let (given, said) = pair.split_once('|').unwrap();
            assert!(!same(given, said), "{pair}");
        }
    }

    #[test]
    fn a_month_that_no_year_has_is_no_day() {
        let terms = terms_in("九九九月三号", jiff::civil::date(2026, 12, 25));
        assert_eq!(terms.iter().map(|term| (term.sort, term.day())).collect::<Vec<_>>(), [(Sort::Day, None)]);
    }
}
