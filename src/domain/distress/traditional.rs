//! Traditional characters, read as the simplified ones that the lists and the classifier know.

use std::collections::HashMap;
use std::sync::LazyLock;

pub fn simplify(text: &str) -> String {
    static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
        let pairs = include_str!("simplified.txt").lines().filter(|line| !line.starts_with('#'));
        pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().nth(1))).collect()
    });
    text.chars().map(|c| SIMPLIFIED.get(&c).copied().unwrap_or(c)).collect()
}
