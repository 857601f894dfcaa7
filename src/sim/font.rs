//! A real CJK font for the simulated client, or just plausible widths when nothing is drawn.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ab_glyph::{Font as _, FontVec, PxScale, point};
use anyhow::{Context, Result};

use crate::domain::text::is_emoji;

const KNOWN: [&str; 8] = [
    "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
    "/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
    "/System/Library/Fonts/Hiragino Sans GB.ttc",
    "/System/Library/Fonts/STHeiti Light.ttc",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
];

#[derive(Clone, Default)]
pub struct Font(Option<Arc<FontVec>>);

impl Font {
    /// `UNDERSTUDY_FONT` first, then the known ones that are installed.
    pub fn installed() -> Vec<PathBuf> {
        std::env::var_os("UNDERSTUDY_FONT")
            .map(PathBuf::from)
            .into_iter()
            .chain(KNOWN.iter().map(PathBuf::from).filter(|path| path.exists()))
            .collect()
    }

    pub fn find() -> Result<Self> {
        Self::load(
            Self::installed()
                .first()
                .context("no Chinese font was found: install fonts-noto-cjk, or name a font file in UNDERSTUDY_FONT")?,
        )
    }

    pub fn load(path: &Path) -> Result<Self> {
        // Simplified Chinese is the third face of Noto's collection.
        let face = if path.to_string_lossy().contains("NotoSansCJK") { 2 } else { 0 };
        let load = || anyhow::Ok(FontVec::try_from_vec_and_index(std::fs::read(path)?, face)?);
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
