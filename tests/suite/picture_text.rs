//! The text in pictures, for agents that cannot see.

use std::path::Path;

use image::{Rgb, RgbImage};
use understudy::internal::media::Picture;
use understudy::internal::sim::font::Font;

fn text_in(path: &Path) -> String {
    Picture::open(path, &std::env::temp_dir()).unwrap().text(None).unwrap()
}

fn text_of(image: &RgbImage, name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    image::DynamicImage::from(image.clone()).save(folder.path().join(name)).unwrap();
    text_in(&folder.path().join(name))
}

/// Writes `text` from `(x, baseline)`, falling by `slope`.
pub fn write(image: &mut RgbImage, text: &str, (x, baseline): (i32, i32), size: i32, ink: u8, slope: f32) {
    static FONT: std::sync::LazyLock<Font> = std::sync::LazyLock::new(|| Font::find().unwrap());
    let mut pen = x as f32;
    for character in text.chars() {
        FONT.draw(character, size, pen, baseline, |x, y, cover| {
            let Rgb(pixel) = image.get_pixel_mut(x as u32, (y + (x as f32 * slope) as i32) as u32);
            *pixel = pixel.map(|ground| (f32::from(ground) * (1.0 - cover) + f32::from(ink) * cover) as u8);
        });
        pen += FONT.advance(character, size);
    }
}

fn rows(text: &str) -> Vec<String> {
    text.lines().map(|row| row.replace(' ', "")).collect()
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn a_receipt_is_read_row_by_row_dark_or_light_level_or_slanting() {
    let receipt =
        [("便利店购物小票", "", ""), ("纯牛奶", "2", "13.80"), ("Green tea", "3", "7.50"), ("合计金额", "", "21.30")];
    for (ground, ink, slope, name) in [(250, 20, 0.0, "a.png"), (24, 230, 0.0, "b.png"), (215, 70, 0.07, "c.jpg")] {
        // The light falls off to one side.
        let mut image = RgbImage::from_fn(560, 300, |x, _| Rgb([ground - (u32::from(ground) * x / 2000) as u8; 3]));
        for (row, (item, count, price)) in (1..).zip(receipt) {
            for (x, text) in [(30, item), (300, count), (420, price)] {
                write(&mut image, text, (x, row * 50), 26, ink, slope);
            }
        }
        let expected = ["便利店购物小票", "纯牛奶213.80", "Greentea37.50", "合计金额21.30"];
        assert_eq!(rows(&text_of(&image, name)), expected, "{name}");
    }
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn a_long_screenshot_keeps_its_small_print_and_a_sign_its_large_letters() {
    let mut image = RgbImage::from_pixel(320, 9000, Rgb([255; 3]));
    write(&mut image, "订单已经发货", (20, 40), 15, 0, 0.0);
    write(&mut image, "Parcel 7752031946", (20, 8950), 15, 0, 0.0);
    assert_eq!(rows(&text_of(&image, "long.png")), ["订单已经发货", "Parcel7752031946"]);

    let mut image = RgbImage::from_pixel(1000, 400, Rgb([170, 20, 20]));
    write(&mut image, "禁止停车", (60, 280), 210, 255, 0.0);
    assert_eq!(text_of(&image, "sign.jpg"), "禁止停车");
}

#[test]
#[ignore = "needs the recogniser"]
fn patterns_that_look_like_lines_give_no_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let specks: Vec<bool> = (0..4096).map(|_| random.u8(..) < 70).collect();
    let patterns: [&dyn Fn(u32, u32) -> bool; 4] = [
        &|x, y| x % 14 < 4 && y % 60 < 30,
        &|x, y| (64..144).contains(&((x % 30).abs_diff(15).pow(2) + (y % 50).abs_diff(25).pow(2))),
        &|x, y| x % 30 < 22 && y % 44 < 22 && (x % 30 % 10 < 2 || y % 44 % 10 < 2),
        &|x, y| y % 50 < 24 && specks[(y / 4 * 100 + x / 4) as usize % specks.len()],
    ];
    for pattern in patterns {
        let image = RgbImage::from_fn(400, 200, |x, y| Rgb([if pattern(x, y) { 40 } else { 220 }; 3]));
        assert_eq!(text_of(&image, "pattern.png"), "");
    }
}

/// With `--nocapture` it prints the figure in docs/performance.md.
#[test]
#[ignore = "needs ../shared and the recogniser"]
fn shared_screenshots_sent_as_pictures_give_their_messages() {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<char>>();
    let mut files: Vec<_> =
        crate::home::shared("screens").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "png"));
    files.sort();
    let (mut found, mut all) = (0, 0);
    for file in files.iter().step_by(crate::size(12, 1)) {
        let label: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
        let read: String = letters(&text_in(file)).into_iter().collect();
        for text in label["messages"].as_array().into_iter().flatten().filter_map(|message| message["text"].as_str()) {
            for piece in letters(text).chunks(4) {
                found += usize::from(read.contains(&piece.iter().collect::<String>()));
                all += 1;
            }
        }
    }
    println!("{found} of {all} pieces of four characters were found");
    assert!(all > 0 && found * 100 >= all * 90, "{found} of {all}");
}

#[test]
fn a_picture_with_nothing_like_a_line_needs_no_recogniser() {
    let folder = tempfile::tempdir().unwrap();
    let text = |pixel: fn(u32, u32) -> Rgb<u8>| {
        RgbImage::from_fn(200, 100, pixel).save(folder.path().join("a.png")).unwrap();
        Picture::open(&folder.path().join("a.png"), folder.path()).unwrap().text(Some(folder.path()))
    };
    assert_eq!(text(|x, y| Rgb([x as u8, y as u8, 200])).unwrap(), "");
    let error = text(|x, y| Rgb([if x % 14 < 4 && (40..60).contains(&y) { 0 } else { 255 }; 3])).unwrap_err();
    assert!(error.to_string().contains("`understudy model`"), "{error}");
}
