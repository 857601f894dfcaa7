//! Finds what may be lines of text anywhere in a picture: rows of outlines that are alike in height. Outlines are the
//! same for dark text and light, and need no flat ground.

use std::cmp::Reverse;
use std::collections::HashMap;

use image::GrayImage;
use image::imageops::{FilterType, resize};

use crate::system::geometry::Rect;
use crate::vision::mask::Mask;
use crate::vision::recognise::{HEIGHT, LEAST_WIDTH, WIDTH_STEP};

/// Of an outline, in pixels. Larger text is found in a smaller copy of the picture.
const LOWEST_LETTER: i32 = 7;
const TALLEST_LETTER: i32 = 120;

/// A strip that may slant.
#[derive(Debug, Clone, Copy)]
pub struct Line {
    /// Where it would lie if it were turned level about its middle.
    pub rect: Rect,
    pub slope: f32,
}

impl Line {
    pub fn drop_at(&self, x: i32) -> i32 {
        (self.slope * (x - self.rect.centre().x) as f32).round() as i32
    }

    /// Its length, in its own heights.
    pub fn length(&self) -> f32 {
        self.rect.width() as f32 / self.rect.height().max(1) as f32
    }

    pub fn enlarged(self, times: i32) -> Self {
        let Rect { left, top, right, bottom } = self.rect;
        Self { rect: Rect::new(left * times, top * times, right * times, bottom * times), ..self }
    }

    /// Whether they share over a third of the smaller one.
    pub fn overlaps(&self, other: &Self) -> bool {
        let x = (self.rect.left.max(other.rect.left) + self.rect.right.min(other.rect.right)) / 2;
        let [one, other] = [self, other].map(|line| line.rect.shifted(0, line.drop_at(x)));
        one.intersect(other).area() * 3 > one.area().min(other.area())
    }

    /// Level, dark on white, and of the recogniser's height. `None` if it is not ink on a ground.
    pub fn cut_from(&self, picture: &GrayImage) -> Option<GrayImage> {
        const LEAST_CONTRAST: i32 = 28;
        const LEAST_GROUND_PERCENT: usize = 50;
        let area = self.rect.inset(-self.rect.height() / 4, -(self.rect.height() / 8).max(1));
        let mut cut = GrayImage::from_fn(area.width() as u32, area.height() as u32, |x, y| {
            let x = area.left + x as i32;
            let y = (area.top + y as i32 + self.drop_at(x)).clamp(0, picture.height() as i32 - 1);
            *picture.get_pixel(x.clamp(0, picture.width() as i32 - 1) as u32, y as u32)
        });
        let grounds = grounds(&cut);
        let relief: Vec<i32> =
            cut.iter().zip(grounds.iter().cycle()).map(|(value, ground)| i32::from(*value) - ground).collect();
        let mut sorted = relief.clone();
        sorted.sort_unstable();
        let [dark, light] = [2, 98].map(|percent| sorted[sorted.len() * percent / 100]);
        let ink = if -dark >= light { dark } else { light };
        let flat = relief.iter().filter(|value| value.abs() * 4 <= ink.abs()).count();
        if ink.abs() < LEAST_CONTRAST || flat * 100 < relief.len() * LEAST_GROUND_PERCENT {
            return None;
        }
        cut.iter_mut().zip(relief).for_each(|(value, relief)| *value = (255 - relief * 255 / ink).clamp(0, 255) as u8);
        let width = (cut.width() * HEIGHT / cut.height()).next_multiple_of(WIDTH_STEP).max(LEAST_WIDTH);
        Some(resize(&cut, width, HEIGHT, FilterType::CatmullRom))
    }
}

/// The brightness of the ground in each column of a line, which changes where light falls unevenly.
fn grounds(line: &GrayImage) -> Vec<i32> {
    let (width, step) = (line.width() as usize, line.height() as usize);
    let median_near = |x: usize| {
        let columns = x.saturating_sub(step * 2).min(width - 1)..(x + step * 2).min(width);
        let mut values: Vec<u8> = line.chunks(width).flat_map(|row| &row[columns.clone()]).copied().collect();
        let middle = values.len() / 2;
        i32::from(*values.select_nth_unstable(middle).1)
    };
    let medians: Vec<i32> = (0..width / step + 2).map(|place| median_near(place * step)).collect();
    let between = |x: usize| {
        let (from, to) = (medians[x / step], medians[x / step + 1]);
        from + (to - from) * (x % step) as i32 / step as i32
    };
    (0..width).map(between).collect()
}

/// Many of them are no text, and some lie within others.
pub fn find(picture: &GrayImage) -> Vec<Line> {
    const LEAST_DENSITY_OF_A_WORD: f32 = 0.25;
    let blobs = outlines(picture).blobs().into_iter().filter(|blob| {
        let (width, height) = (blob.rect.width(), blob.rect.height());
        // A bubble, a button or a rule.
        let is_frame = width * 2 > height * 3 && blob.density() < LEAST_DENSITY_OF_A_WORD || width > height * 40;
        height <= TALLEST_LETTER && blob.pixels > 3 && !is_frame
    });
    let mut marks = Marks::new(blobs.map(|blob| blob.rect).collect());
    (0..marks.all.len()).filter_map(|seed| marks.line_from(seed)).collect()
}

/// Where brightness changes sharply, both in itself and for its surroundings, which leaves out a JPEG's ripples.
fn outlines(picture: &GrayImage) -> Mask {
    const LEAST_STEP: u8 = 22;
    const BLOCK: usize = 8;
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let (pixels, columns) = (picture.as_raw().as_slice(), width / BLOCK + 2);
    let mut steps = vec![0_u8; width * height];
    // Each block is set off by half, so that four of them surround any pixel.
    let mut sharpest = vec![0_u8; columns * (height / BLOCK + 2)];
    for y in 1..height.saturating_sub(1) {
        for x in 1..width.saturating_sub(1) {
            let at = y * width + x;
            let across = pixels[at - 1].abs_diff(pixels[at + 1]).max(pixels[at].abs_diff(pixels[at + 1]));
            let down = pixels[at - width].abs_diff(pixels[at + width]).max(pixels[at].abs_diff(pixels[at + width]));
            let block = &mut sharpest[(y + BLOCK / 2) / BLOCK * columns + (x + BLOCK / 2) / BLOCK];
            steps[at] = across.max(down);
            *block = steps[at].max(*block);
        }
    }
    let mut mask = Mask::from_rows(Rect::sized(0, 0, width as i32, height as i32), |y, flags| {
        let (steps, blocks) = (&steps[y as usize * width..][..width], &sharpest[y as usize / BLOCK * columns..]);
        for (block, (flags, steps)) in flags.chunks_mut(BLOCK).zip(steps.chunks(BLOCK)).enumerate() {
            let around = blocks[block].max(blocks[block + 1]).max(blocks[block + columns]);
            let least = (around.max(blocks[block + columns + 1]) / 5 * 2).max(LEAST_STEP);
            flags.iter_mut().zip(steps).for_each(|(flag, step)| *flag = u8::from(*step >= least));
        }
    });
    // A table's rules and an underline would join letters into one shape.
    let stretch = TALLEST_LETTER;
    for y in 0..height as i32 {
        let spans = (0..width as i32).step_by(stretch as usize / 4).map(|x| Rect::sized(x, y, stretch, 1));
        let rules: Vec<Rect> = spans.filter(|span| mask.count(*span) == stretch).collect();
        rules.into_iter().for_each(|rule| mask.clear(rule));
    }
    mask
}

struct Marks {
    /// The tallest first.
    all: Vec<Rect>,
    is_taken: Vec<bool>,
    /// Each mark is in every cell along its middle.
    cells: HashMap<(i32, i32), Vec<usize>>,
}

impl Marks {
    const CELL: i32 = 32;

    fn new(mut all: Vec<Rect>) -> Self {
        all.sort_by_key(|mark| Reverse(mark.height()));
        let mut cells: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, mark) in all.iter().enumerate() {
            for column in mark.left / Self::CELL..=mark.right / Self::CELL {
                cells.entry((column, mark.centre().y / Self::CELL)).or_default().push(index);
            }
        }
        Self { is_taken: vec![false; all.len()], all, cells }
    }

    /// The free marks that reach into `area`, with their middles between its top and bottom.
    fn within(&self, area: Rect) -> impl Iterator<Item = (usize, Rect)> {
        let cells = (area.left / Self::CELL..=area.right / Self::CELL)
            .flat_map(move |column| (area.top / Self::CELL..=area.bottom / Self::CELL).map(move |row| (column, row)));
        let marks = cells.filter_map(|cell| self.cells.get(&cell)).flatten().map(|index| (*index, self.all[*index]));
        marks.filter(move |(index, mark)| {
            !self.is_taken[*index] && mark.overlaps(area) && (area.top..area.bottom).contains(&mark.centre().y)
        })
    }

    /// The line that has this mark for its tallest letter.
    fn line_from(&mut self, seed: usize) -> Option<Line> {
        /// In heights. It bounds the recogniser's memory.
        const LONGEST: i32 = 60;
        /// How far punctuation and characters of loose strokes, such as 二, carry a line on without a whole letter.
        const LONGEST_BRIDGE: i32 = 4;
        let (first, size) = (self.all[seed], self.all[seed].height());
        if size < LOWEST_LETTER || std::mem::replace(&mut self.is_taken[seed], true) {
            return None;
        }
        let (mut letters, mut whole) = (vec![first], first);
        for way in [-1, 1] {
            let end_of = |rect: Rect| if way > 0 { rect.right } else { rect.left };
            let (mut band, mut last_letter) = (first, first);
            while whole.width() < size * LONGEST {
                let end = end_of(whole);
                let nearest = |gap: i32, lowest: i32| {
                    let area = band.with_columns(end.min(end + way * gap), end.max(end + way * gap));
                    let fitting = self.within(area).filter(|(_, mark)| (lowest..=size).contains(&mark.height()));
                    fitting.min_by_key(|(_, mark)| way * end_of(*mark))
                };
                let next = if let Some((index, letter)) = nearest(size * 3 / 2, (size + 1) / 2) {
                    self.is_taken[index] = true;
                    letters.push(letter);
                    last_letter = letter;
                    letter
                } else {
                    let is_near = |mark: &Rect| way * (end_of(*mark) - end_of(last_letter)) <= size * LONGEST_BRIDGE;
                    let Some(small) = nearest(size * 3 / 4, 1).map(|(_, mark)| mark).filter(is_near) else { break };
                    small
                };
                whole = whole.union(next);
                // It moves no further than it must, so that it follows a slant and not each letter.
                band = band.shifted(0, (next.bottom - band.bottom).max(0) + (next.top - band.top).min(0));
            }
        }
        Some(through(&letters, whole))
    }
}

/// The thinnest strip that holds the letters, but for an icon that stands out among them.
fn through(letters: &[Rect], whole: Rect) -> Line {
    const STEEPEST_PERCENT: i32 = 25;
    let mut heights: Vec<i32> = letters.iter().map(|letter| letter.height()).collect();
    heights.sort_unstable();
    let usual = letters.iter().filter(|letter| letter.height() * 2 <= heights[heights.len() * 2 / 3] * 3);
    let strip = |slope: f32| {
        let line = Line { rect: whole, slope };
        let level = usual.clone().map(|letter| letter.shifted(0, -line.drop_at(letter.centre().x)));
        let rows = level.reduce(Rect::union).unwrap_or(whole);
        Line { rect: whole.with_rows(rows.top, rows.bottom), slope }
    };
    let level = strip(0.0);
    let slants = (-STEEPEST_PERCENT * 2..=STEEPEST_PERCENT * 2).filter(|_| letters.len() > 3);
    let slanted = slants.map(|step| strip(step as f32 / 200.0)).min_by_key(|line| line.rect.height());
    // Letters that rise and fall make level text look a little thinner at some slant.
    slanted.filter(|line| line.rect.height() * 5 < level.rect.height() * 4).unwrap_or(level)
}
