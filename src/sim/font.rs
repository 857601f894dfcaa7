//! A real CJK font for the simulated client, or just plausible widths when nothing is drawn.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use ab_glyph::{Font as _, FontVec, PxScale, point};
use anyhow::{Context, Result};
use fontdb::{Database, FaceInfo, Family, Query, Source};

use crate::domain::text::is_emoji;

/// Those that Linux or a Mac is likely to have, best first.
const FAMILIES: [&str; 6] = [
    "Noto Sans CJK SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Hiragino Sans GB",
    "Heiti SC",
    "Arial Unicode MS",
];

/// The regular face of each of those families that `fonts` has.
fn known_faces(fonts: &Database) -> impl Iterator<Item = &FaceInfo> {
    FAMILIES
        .into_iter()
        .filter_map(|name| fonts.face(fonts.query(&Query { families: &[Family::Name(name)], ..Query::default() })?))
}

/// A collection holds a face for each language, and Simplified Chinese need not be the first.
fn face_in(path: &Path) -> Result<u32> {
    let mut fonts = Database::new();
    fonts.load_font_file(path)?;
    Ok(known_faces(&fonts).next().map_or(0, |face| face.index))
}

#[derive(Clone, Default)]
pub struct Font(Option<Arc<FontVec>>);

impl Font {
    /// `UNDERSTUDY_FONT` first, then the known ones that are installed.
    pub fn installed() -> Vec<PathBuf> {
        static KNOWN: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
            let mut fonts = Database::new();
            fonts.load_system_fonts();
            let file = |face: &FaceInfo| match &face.source {
                Source::File(path) | Source::SharedFile(path, _) => Some(path.clone()),
                Source::Binary(_) => None,
            };
            known_faces(&fonts).filter_map(file).collect()
        });
        std::env::var_os("UNDERSTUDY_FONT").map(PathBuf::from).into_iter().chain(KNOWN.clone()).collect()
    }

    pub fn find() -> Result<Self> {
        Self::load(
            Self::installed()
                .first()
                .context("no Chinese font was found: install fonts-noto-cjk, or name a font file in UNDERSTUDY_FONT")?,
        )
    }

    pub fn load(path: &Path) -> Result<Self> {
        let load = || anyhow::Ok(FontVec::try_from_vec_and_index(std::fs::read(path)?, face_in(path)?)?);
        Ok(Self(Some(Arc::new(load().with_context(|| format!("cannot load the font {}", path.display()))?))))
    }

    pub fn advance(&self, c: char, size: i32) -> f32 {
        let ems = match &self.0 {
            _ if is_emoji(c) => 1.3,
            Some(font) if !c.is_whitespace() => {
                font.h_advance_unscaled(font.glyph_id(c)) / font.units_per_em().unwrap_or(1000.0)
            }
            _ if c.is_whitespace() => 0.3,
            _ if c.is_ascii() => 0.55,
            _ => 1.0,
        };
        ems * size as f32
    }

    pub fn width(&self, text: &str, size: i32) -> i32 {
        text.chars().map(|c| self.advance(c, size)).sum::<f32>().ceil() as i32
    }

    /// Each line, and whether the next one continues it. English words stay whole where they can.
    pub fn wrap(&self, text: &str, size: i32, width: i32) -> Vec<(String, bool)> {
        let mut lines = Vec::new();
        for paragraph in text.split('\n') {
            let (mut line, mut used) = (String::new(), 0.0);
            for c in paragraph.chars() {
                if used + self.advance(c, size) > width as f32 && c != ' ' {
                    let word =
                        line.trim_end_matches(|last: char| last.is_ascii_graphic() && c.is_ascii_graphic()).len();
                    let carried = line.split_off(if word == 0 { line.len() } else { word });
                    used = self.width(&carried, size) as f32;
                    lines.push((std::mem::replace(&mut line, carried).trim_end().to_owned(), true));
                }
                used += self.advance(c, size);
                line.push(c);
            }
            lines.push((line, false));
        }
        lines
    }

    /// `text`, cut with dots if it is wider than `width`.
    pub fn cut(&self, text: &str, size: i32, width: i32) -> String {
        let text = text.replace('\n', " ");
        if self.width(&text, size) <= width {
            return text;
        }
        let mut room = (width - self.width("...", size)) as f32;
        let kept = text.chars().take_while(|c| {
            room -= self.advance(*c, size);
            room >= 0.0
        });
        kept.collect::<String>().trim_end().to_owned() + "..."
    }

    /// Calls `plot` with each pixel of a glyph and how much of it is covered.
    pub fn draw(&self, c: char, size: i32, x: f32, baseline: i32, mut plot: impl FnMut(i32, i32, f32)) {
        let Some(font) = self.0.as_ref().filter(|_| !c.is_whitespace()) else { return };
        let scale = PxScale::from(size as f32 * font.height_unscaled() / font.units_per_em().unwrap_or(1000.0));
        if let Some(outline) =
            font.outline_glyph(font.glyph_id(c).with_scale_and_position(scale, point(x.round(), baseline as f32)))
        {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| plot(corner.x as i32 + x as i32, corner.y as i32 + y as i32, cover));
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs fonts-noto-cjk"]
    fn the_regular_simplified_face_of_noto_comes_first() {
        let first = Font::installed().remove(usize::from(std::env::var_os("UNDERSTUDY_FONT").is_some()));
        assert!(first.ends_with("NotoSansCJK-Regular.ttc"), "{}", first.display());
        assert_eq!(face_in(&first).unwrap(), 2);
    }
}
